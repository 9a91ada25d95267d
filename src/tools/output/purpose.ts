/** What a command's parts say of its output. */
import type { Command, Part } from '../../core/shell/parts'

export type Purpose =
  /** Shows files, history or rows. */
  | 'data'
  /** Shows data beside other output, or lines that someone picked out. */
  | 'mixed'
  /** Tests or lints. */
  | 'check'
  /** Builds or installs. */
  | 'build'
  /** The output has to tell. */
  | 'unknown'

const words = (list: string): Set<string> => new Set(list.split(' '))

const SHOWS_DATA = words(
  'cat bat type head tail less more nl tac sed awk cut sort uniq grep egrep rg jq yq diff ls dir tree find fd seq ' +
    'git gh psql mysql sqlite3 curl journalctl get-content get-childitem select-string',
)
/** Given no file to read, these leave a report as it was. */
const PASSES_ON = words('cat head tail tee')
const SAYS_LITTLE = words('cd pushd popd export set source . echo true exit rm mkdir touch sleep wait')
/** What these start is a part of its own. */
const WRAPPERS = words('env time timeout nice nohup sudo exec xargs')
/** These print progress, and whatever their hooks print. */
const GIT_ACTIONS = words('add commit push pull fetch clone merge rebase cherry-pick checkout switch')

/** Most tools have their job in their name, or take it as a verb. */
const CHECKS = /(?:test|tests|lint|spec)$|^(?:test|lint)\b|^(?:check|jest|mocha|clippy|vet|verify)$/
const BUILDS = /^(?:build|compile|install)\b|^(?:ci|add|sync)$/
const BUILD_TOOLS = words('make ninja cmake')
const RUNS_VERBS = words('npm pnpm yarn bun deno cargo go mvn gradle gradlew dotnet pip pip3 uv poetry bundle apt-get')

export function purposeOf({ parts, readOnly }: Command): Purpose {
  if (readOnly && parts.length > 0) return 'data'
  const purposes = new Set(parts.flatMap((part) => ofPart(part) ?? []))
  if (purposes.has('data')) return purposes.size === 1 ? 'data' : 'mixed'
  return (['unknown', 'check', 'build'] as const).find((purpose) => purposes.has(purpose)) ?? 'unknown'
}

function ofPart({ aliases, kind, files }: Part): Purpose | undefined {
  // The plainest spelling has the program's bare name. Assignments and redirections have none.
  const [program = '', ...rest] =
    aliases
      ?.at(-1)
      ?.toLowerCase()
      .match(/'[^']*'|\S+/g) ?? []
  // A bare number is what is left of `2>&1` in a Windows shell.
  if (/^\d*$/.test(program) || SAYS_LITTLE.has(program) || WRAPPERS.has(program)) return undefined
  const readsFile = files.some(({ mode }) => mode === 'read')
  if (PASSES_ON.has(program) && !readsFile && (kind === 'reads' || program === 'tee')) return undefined
  if (kind === 'reads') return readsFile || SHOWS_DATA.has(program) ? 'data' : undefined
  return ofProgram([program, ...rest])
}

function ofProgram([program = '', ...rest]: string[]): Purpose {
  const [first = '', second = ''] = rest.filter((word) => !word.startsWith('-'))
  if (program === 'git' && GIT_ACTIONS.has(first)) return 'unknown'
  if (SHOWS_DATA.has(program)) return 'data'
  if (program === 'npx' || program === 'bunx') return ofProgram(rest.slice(rest.indexOf(first)))
  if (program.startsWith('python') && rest[0] === '-m') return ofProgram(rest.slice(1))
  const takesVerb = RUNS_VERBS.has(program) || BUILD_TOOLS.has(program)
  const verb = takesVerb ? (first === 'run' ? second : first) : ''
  if (CHECKS.test(program) || CHECKS.test(verb) || rest.includes('--test')) return 'check'
  const buildsAll = BUILD_TOOLS.has(program) && (/^(?:all|\d*)$/.test(first) || rest.includes('--build'))
  return buildsAll || BUILDS.test(verb) ? 'build' : 'unknown'
}

export const readsFile = ({ parts }: Command): boolean =>
  parts.some(({ files }) => files.some(({ mode }) => mode === 'read'))
