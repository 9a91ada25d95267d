/**
 * Brace, tilde and wildcard expansion. It works on masked text, in which each quoted character that would otherwise
 * be special is moved to a private range of Unicode, and so takes no part.
 */
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { list, walk, within } from './disk'
import { resultOf, type Work } from './pacing'
import { type Arg, UNKNOWN } from './parts'

const MASK = 0xe000
const MAX_WORDS = 5000
const WILDCARD = /[*?]|\[.+\]/
const BRACES = /\{([^{}]*,[^{}]*|-?\d+\.\.-?\d+|[a-z]\.\.[a-z])(?:\.\.-?\d+)?\}/i

export const MASKED = /[\ue000-\ue07f]/g

export const mask = (text: string, special = /[\s*?[\]{},~]/g): string =>
  text.replace(special, (char) => (char < '\x80' ? String.fromCharCode(MASK + char.charCodeAt(0)) : char))

export const unmask = (text: string): string =>
  text.replace(MASKED, (char) => String.fromCharCode(char.charCodeAt(0) - MASK))

/** Undefined if there would be too many words to judge. */
export function expand(masked: string, cwd: string): Arg[] | undefined {
  const fields = expandBraces(masked)?.flatMap((word) => word.split(/[ \t\n]+/).filter(Boolean))
  if (!fields) return undefined
  const args: Arg[] = []
  for (const field of fields.map((word) => expandTilde(word, cwd))) {
    const names = WILDCARD.test(field) ? resultOf(['wildcard', cwd, field], matchFiles(field, cwd)) : []
    if (!names || args.length + Math.max(1, names.length) > MAX_WORDS) return undefined
    const sweeps = /^(.*?\/|)(\*+\/?)+$/.exec(field)?.[1]
    for (const text of names.length > 0 ? names : [unmask(field)]) {
      args.push(sweeps === undefined ? { text } : { text, sweeps: unmask(sweeps) || '.' })
    }
  }
  return args
}

export function expandTilde(masked: string, cwd: string): string {
  return masked.replace(/^(\w+=)?~([\w+-]*)(?=\/|$)/, (_, name = '', user: string) => {
    if (/^[+-]?\d+$|^-$/.test(user)) return name + UNKNOWN
    return name + mask(user === '' ? homedir() : user === '+' ? cwd : join(dirname(homedir()), user))
  })
}

function expandBraces(word: string): string[] | undefined {
  let words = [word]
  while (words.some((each) => BRACES.test(each))) {
    if (words.length > MAX_WORDS / 10) return undefined
    words = words.flatMap((each) => {
      const body = BRACES.exec(each)?.[1]
      return body === undefined ? each : alternatives(body).map((choice) => each.replace(BRACES, () => choice))
    })
  }
  return words
}

function alternatives(body: string): string[] {
  if (body.includes(',')) return body.split(',')
  const numeric = /\d/.test(body)
  const ends = body.split('..').map((end) => (numeric ? Number(end) : end.charCodeAt(0)))
  const [low, high] = [Math.min(...ends), Math.max(...ends)]
  const length = Math.min(high - low, MAX_WORDS) + 1
  return Array.from({ length }, (_, step) => (numeric ? String(low + step) : mask(String.fromCharCode(low + step))))
}

/** Errs towards more: brackets match any one character, and `**` descends as it does in zsh. */
function* matchFiles(pattern: string, cwd: string): Work<string[] | undefined> {
  let found = ['']
  const segments = pattern.split('/')
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? '/' : ''
    const next: string[] = []
    for (const prefix of found) {
      yield
      const folder = within(cwd, prefix)
      const names = WILDCARD.test(segment) ? namesIn(folder, segment) : [unmask(segment)]
      next.push(...names.map((name) => prefix + name + slash))
      if (segment !== '**' || !slash) continue
      next.push(prefix)
      const complete = yield* walk(folder, ({ name, path, kind, depth }) => {
        const enters = kind === 'folder' && !name.startsWith('.')
        if (enters && depth > 1) next.push(`${prefix}${path.slice(folder.length + 1)}/`)
        return enters
      })
      if (!complete) return undefined
    }
    if (next.length > MAX_WORDS) return undefined
    found = next
  }
  return found.filter((name) => existsSync(within(cwd, name))).sort()
}

function namesIn(folder: string, segment: string): string[] {
  const matches = wildcard(segment)
  // Before bash 5.2, `.*` also gives the folder above.
  const names = [...list(folder).map(({ name }) => name), ...(/^\.[^!^]*$/.test(segment) ? ['..'] : [])]
  return names.filter((name) => (segment.startsWith('.') || !name.startsWith('.')) && matches.test(name))
}

/** A shell pattern, in which `*` matches anything and brackets are taken for any one character. */
export function wildcard(pattern: string, flags = ''): RegExp {
  const source = pattern.replace(/(\*+)|(\?|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\])|./gs, (char, star, one) =>
    star ? '.*' : one ? '.' : unmask(char).replace(/[^\w\s]/, '\\$&'),
  )
  return new RegExp(`^${source}$`, `s${flags}`)
}
