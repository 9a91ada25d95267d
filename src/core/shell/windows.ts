/** PowerShell and cmd are not parsed. Only what is plainly destructive, or plainly one command, is recognised. */
import { homedir } from 'node:os'
import { oneLine } from '../text'
import { accessOf, type Use, uses } from './access'
import { proposeGrant } from './grants'
import { type Arg, literal, type Part } from './parts'

const SIMPLE = /^[\w.][\w./\\:-]*( +([\w./\\:=+-]+|'[\w ./\\:=+-]*'|"[\w ./\\:=+-]*"))*$/
const LAUNCHER = /^(cmd|powershell|pwsh|sudo|iex|invoke-expression|[-/]\w+|bypass|\.)$/
const DELETES = /^(remove-item|ri|rm|rmdir|rd|del|erase)$/
const WRITES = /^((set|add|clear)-content|out-file|(new|move|rename)-item|sc|ac|ni|mv|move|ren|mkdir|md|tee(-object)?)$/
const COPIES = /^(copy-item|cp|copy|xcopy)$/
const RECURSIVE = /^(-r(e(c(u(r(se?)?)?)?)?)?(:\$true)?|-rf|-fr|(\/\w)*\/s(\/\w)*)$/i
const FLAG = /^-|^(\/\w)+$/
const SYSTEM =
  /^([a-z]:|\$env:systemdrive|%systemdrive%)?\/((windows|users)\/?)?$|^([a-z]:|\$env:(systemdrive|systemroot|windir)\/?|%(systemdrive|systemroot|windir)%\/?)$/i
const HOME = /^(~|\$home|\$\{?env:userprofile\}?|%userprofile%)(?=\/|$)/i

const DOWNLOAD = String.raw`\b(iwr|irm|curl|wget|invoke-(webrequest|restmethod)|downloadstring)\b`
const EVALUATE = String.raw`\b(iex|invoke-expression)\b`
const CATASTROPHES: [RegExp, string][] = [
  [
    /(^|[;|&({\n"']|\/c)\s*(format(\.com)?\s+[a-z]:|(format-volume|(clear|initialize)-disk|remove-partition|diskpart)\b)/i,
    'It formats a disk.',
  ],
  [
    new RegExp(
      `${DOWNLOAD}[^;\\n]*\\|\\s*(${EVALUATE}|(powershell|pwsh|cmd|bash|sh)\\b)|${EVALUATE}[^;\\n]*${DOWNLOAD}`,
      'i',
    ),
    'It runs a download without anyone having seen it.',
  ],
  [/%0\s*\|\s*%0/, 'It is a fork bomb.'],
]

export function windowsParts(source: string, cwd: string): Part[] {
  // Each shell has an escape character that can be strewn through a word without changing it.
  const plain = source.replace(/[`^]/g, '')
  const catastrophe = CATASTROPHES.find(([pattern]) => pattern.test(plain))
  if (catastrophe) return [{ text: source, kind: 'blocked', reason: catastrophe[1], files: [] }]
  const simple = SIMPLE.test(source.trim())
  return plain.split(/[;|&\n()]|(?<!\$)\{/).map((statement): Part => {
    const words = statement
      .replace(/["'}]/g, '')
      .replace(/>+/g, ' > ')
      .split(/[\s,]+/)
      .filter(Boolean)
    const text = statement.trim().replace(/ +/g, ' ')
    const start = words.findIndex((word) => !LAUNCHER.test(nameOf(word)))
    const [program = '', ...args] = words.slice(Math.max(start, 0))
    const used = filesOf(nameOf(program), args)
    if (used.some(({ mode, arg }) => mode === 'erase' && SYSTEM.test(arg.text))) {
      return { text, kind: 'blocked', reason: 'It deletes a whole drive or system folder.', files: [] }
    }
    const aliases = [[nameOf(program), ...args].join(' ')]
    const { files, problem } = accessOf(used, cwd)
    if (!simple)
      return {
        text,
        aliases,
        kind: 'unclear',
        reason: 'Tiller cannot tell what a PowerShell or cmd script does.',
        ...problem,
        files,
      }
    const reason = `Tiller cannot tell what "${oneLine(text, 60)}" does in PowerShell or cmd.`
    const grant = start === 0 && !/["']/.test(text) ? proposeGrant(words.map(literal)) : undefined
    return { text, aliases, kind: 'acts', reason, grant, ...problem, files }
  })
}

const nameOf = (word: string): string => word.toLowerCase().replace(/^.*\\|\.exe$/g, '')

function filesOf(name: string, args: string[]): Use[] {
  const paths = args.filter((arg) => !FLAG.test(arg) && arg !== '>').map(pathOf)
  const targets = args.filter((arg, index) => args[index - 1] === '>' && !/^(\$null|nul)$/i.test(arg)).map(pathOf)
  const erases = DELETES.test(name) && args.some((arg) => RECURSIVE.test(arg))
  const written = DELETES.test(name) || WRITES.test(name) ? paths : COPIES.test(name) ? paths.slice(-1) : []
  return [...uses('mention', paths), ...uses('redirect', targets), ...uses(erases ? 'erase' : 'write', written)]
}

function pathOf(word: string): Arg {
  const path = word.replaceAll('\\', '/').replace(/(^|\/)\*(\.\*)?$/, '$1') || '.'
  return literal(path.replace(HOME, () => homedir()).replace(/^(\$pwd|%cd%)(?=\/|$)/i, '.'))
}
