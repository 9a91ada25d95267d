/** What a command line says of its output. Only a hint for folding, so a rough reading of the shell's syntax will do. */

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
/** After a pipe, these leave a report as it was. */
const PASSES_ON = words('cat head tail tee')
const SAYS_LITTLE = words('cd pushd popd export set source . echo true exit rm mkdir touch sleep wait')
const WRAPPERS = words('env time timeout nice sudo exec npx bunx')

/** Most tools have their job in their name, or take it as a verb. */
const CHECKS = /(?:test|tests|lint|spec)$|^(?:test|lint)\b|^(?:check|jest|mocha|clippy|vet|verify)$/
const BUILDS = /^(?:build|compile|install)\b|^(?:ci|add|sync)$/
const BUILD_TOOLS = words('make ninja cmake')
const RUNS_VERBS = words('npm pnpm yarn bun deno cargo go mvn gradle gradlew dotnet pip pip3 uv poetry bundle apt-get')

export function purposeOf(command: string): Purpose {
  const unquoted = command.toLowerCase().replace(/'[^']*'|"[^"]*"|\d?>&\d/g, ' ')
  const purposes = new Set(unquoted.split(/&&|\|\||[;&\n]/).flatMap((pipeline) => ofPipeline(pipeline) ?? []))
  if (purposes.has('data')) return purposes.size === 1 ? 'data' : 'mixed'
  return (['mixed', 'unknown', 'check', 'build'] as const).find((purpose) => purposes.has(purpose)) ?? 'unknown'
}

function ofPipeline(pipeline: string): Purpose | undefined {
  const [[program, ...rest] = [], ...filters] = pipeline.split('|').map(wordsOf)
  if (!program || SAYS_LITTLE.has(program)) return undefined
  if (SHOWS_DATA.has(program)) return 'data'
  if (filters.some(([filter = '']) => !PASSES_ON.has(filter))) return 'mixed'
  const [first = '', second = ''] = rest.filter((word) => !word.startsWith('-'))
  const isModule = program.startsWith('python') && rest[0] === '-m'
  if (isModule) return ofPipeline(rest.slice(1).join(' '))
  const takesVerb = RUNS_VERBS.has(program) || BUILD_TOOLS.has(program)
  const verb = takesVerb ? (first === 'run' ? second : first) : ''
  if (CHECKS.test(program) || CHECKS.test(verb) || rest.includes('--test')) return 'check'
  const buildsAll = BUILD_TOOLS.has(program) && (/^(?:all|\d*)$/.test(first) || rest.includes('--build'))
  return buildsAll || BUILDS.test(verb) ? 'build' : 'unknown'
}

/** The program's bare name and its arguments, without the variables and wrappers before them. */
function wordsOf(command: string): string[] {
  const all = command.split(/[\s()]+/).filter(Boolean)
  const start = all.findIndex((word) => !WRAPPERS.has(word) && !/^(?:\w+=|-|\d)/.test(word))
  const [path, ...rest] = start < 0 ? [] : all.slice(start)
  return path ? [path.split(/[\\/]/).at(-1) ?? path, ...rest] : []
}
