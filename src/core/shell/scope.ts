/** What the shell is known to hold at one point of a script. */
import { homedir, tmpdir } from 'node:os'
import { type Arg, literal, type Part, UNKNOWN, unclear } from './parts'

export interface Scope {
  /** Every folder that it may be in. */
  cwds: readonly string[]
  variables: ReadonlyMap<string, Arg>
}

export const OPAQUE: Arg = { text: UNKNOWN, opaque: 'word' }

/** These change how output looks, and nothing else. */
const COSMETIC = /^((LC_\w+|LANG|TZ|TERM|COLUMNS|CI|NO_COLOR|FORCE_COLOR|NODE_ENV)=[\w.:/+-]*|(GIT_)?PAGER=(cat)?)$/

/** These change which code runs or how the shell reads what follows, even when they are not exported. */
const POTENT =
  /^(\w*PATH|path|cdpath|fpath|IFS|ENV|HOME|(OLD)?PWD|SHELL\w*|BASH\w*|PS\d|PROMPT\w*|\w+IGNORE|(LD|DYLD|GIT|XDG|TILLER|RIPGREP)_\w+|\w*(OPTIONS|OPTS?|PAGER|EDITOR)|POSIXLY_CORRECT|OPTIND|S?RANDOM|HISTCMD|SECONDS|LINENO|\w*NULLCMD|_)$/

export function initialScope(cwd: string): Scope {
  const variables = new Map([['HOME', literal(homedir())]])
  if (process.env.TMPDIR) variables.set('TMPDIR', literal(tmpdir()))
  return { cwds: [cwd], variables }
}

export const withVariable = (scope: Scope, name: string, value: Arg): Scope => ({
  ...scope,
  variables: new Map(scope.variables).set(name, value),
})

/** What holds whichever way the script went. */
export function either(first: Scope, ...others: (Scope | undefined)[]): Scope {
  return others.reduce<Scope>((a, b) => {
    if (!b || a === b) return a
    const variables = new Map<string, Arg>()
    for (const [name, value] of [...a.variables, ...b.variables]) {
      const agreed = a.variables.get(name)?.text === b.variables.get(name)?.text
      variables.set(name, agreed ? value : { ...OPAQUE, downloaded: value.downloaded })
    }
    return { cwds: [...new Set([...a.cwds, ...b.cwds])], variables }
  }, first)
}

export const isSameScope = (a: Scope, b: Scope): boolean =>
  a.cwds.length === b.cwds.length && [...b.variables].every(([name, { text }]) => a.variables.get(name)?.text === text)

/** Setting a variable is a part of its own, unless it can affect no program. */
export function assignmentParts(name: string, value: Arg, exported: boolean): Part[] {
  const text = `${name}=${value.text}`
  if (COSMETIC.test(text)) return []
  if (!/^\w+$/.test(name)) return [unclear(`Setting ${name} could run a command hidden in the name.`, text)]
  if (POTENT.test(name))
    return [{ text, kind: 'acts', reason: `Setting ${name} can change which code runs.`, files: [] }]
  if (!exported && !(name in process.env)) return []
  const grant = value.opaque || text.includes('*') ? undefined : text
  return [{ text, kind: 'acts', reason: `Setting ${name} can change what a program does.`, grant, files: [] }]
}
