import { homedir } from 'node:os'
import { realPath } from '../real-path'

/** As it is, doubled in JSON, or in a URL. */
const SEPARATOR = String.raw`(?:\\{0,4}/|\\{1,4}|%2F|%5C)`

/** Matches the user's home folder, however a program may have spelt it. */
export function homePattern(env: NodeJS.ProcessEnv): RegExp {
  const homes = [env.HOME, env.USERPROFILE, homedir()].flatMap((home) => (home ? [home, realPath(home)] : []))
  const spellings = [...new Set(homes)].sort((a, b) => b.length - a.length).flatMap(spellingsOf)
  return new RegExp(String.raw`(?:${spellings.join('|') || '(?!)'})(?![\p{L}\d_]|[.-][\p{L}\d])`, 'giu')
}

function spellingsOf(home: string): string[] {
  const [, drive, path = ''] = /^(?:([a-z]):)?(.*)$/is.exec(home) ?? []
  const names = path.split(/[\\/]/).filter(Boolean)
  if (names.length === 0) return []
  // Git Bash, Cygwin and WSL each have a way to name a drive.
  const start = drive ? `(?:${drive}(?::|%3A)|(?:/mnt|/cygdrive)?/${drive})?` : ''
  // A home such as /root is also the end of many other paths.
  const alone = names.length === 1 ? String.raw`(?<![\w.~-])` : ''
  const forms = new Set([names.join('/').normalize('NFC'), names.join('/').normalize('NFD')])
  return [...forms].map((form) => alone + start + [...`/${form}`].map(spellingsOfCharacter).join(''))
}

function spellingsOfCharacter(character: string): string {
  if (character === '/') return SEPARATOR
  if (/[a-z\d]/i.test(character)) return character
  const encoded = Buffer.from(character).toString('hex').replace(/../g, '%$&')
  // A shell or Markdown may have escaped it.
  return String.raw`(?:\\?\u{${character.codePointAt(0)?.toString(16)}}|${encoded})`
}
