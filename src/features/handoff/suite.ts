/** The project's tests, and which changes call for them. */
import { join } from 'node:path'
import { readText } from '../../core/files'
import { shortPath } from '../../core/paths'
import { parseArguments } from '../../core/toolbox'
import type { Workspace } from '../../core/workspace'

const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|php|go|rs|java|kts?|scala|swift|dart|cs|fs|c|cc|cpp|cxx|h|hpp|mm?|exs?|erl|hs|ml|clj|lua|pl|pm|r|jl|zig)$/i

/** A file that shows that there are tests, and the usual way to run them. */
const SUITES: [RegExp, string][] = [
  [/(?:^|\/)test_[^/]*\.py$|_test\.py$/, 'pytest'],
  [/_test\.go$/, 'go test ./...'],
  [/(?:^|\/)tests\/[^/]*\.rs$/, 'cargo test'],
  [/_spec\.rb$/, 'rspec'],
  [/_test\.exs$/, 'mix test'],
  [/Test\.php$/, 'phpunit'],
  [/Tests?\.cs$/, 'dotnet test'],
  [/(?:^|\/)pom\.xml$/, 'mvn test'],
  [/(?:^|\/)build\.gradle(?:\.kts)?$/, 'gradle test'],
  [/[.-]test\.[cm]?js$/, 'node --test'],
]

export const isSource = (path: string): boolean => SOURCE.test(path)

const MANIFEST =
  /(?:^|[\\/])(?:CMakeLists\.txt|(?:requirements|constraints)[\w.-]*\.txt|conanfile\.txt|Makefile|Gemfile|package\.json|tsconfig\.json|(?:Cargo|pyproject)\.toml|go\.mod|pom\.xml|build\.gradle)$/

/** What a check's result depends on, whatever its extension suggests. */
export const isCode = (path: string): boolean => isSource(path) || MANIFEST.test(path)

const CALLS_SCRIPT = /^(?:npm|pnpm|yarn|bun)(?: -\S+)*(?: run(?:-script)?)?(?: -\S+)* (\S+)/
const HOUSEKEEPING = /^(?:rm|rimraf|mkdir|cp|cd|echo) /

const commandsOf = (script: unknown): string[] =>
  (typeof script === 'string' ? script.split(/&&|;/) : [])
    .map((command) =>
      command
        .replace(/^\s*(?:\w+=\S+\s+)*/, '')
        .replace(' ./', ' ')
        .trim(),
    )
    .filter((command) => command && !HOUSEKEEPING.test(command))

/** The commands that the folder's `npm test` runs, and those that start a script which runs them all. */
export async function testScript(workspace: Workspace, folder: string): Promise<string[]> {
  const manifest = await readText(workspace, join(folder, 'package.json')).catch(() => undefined)
  const scripts = new Map(Object.entries((manifest && parseArguments(manifest.text)?.scripts) ?? {}))
  if (String(scripts.get('test')).includes('no test specified')) return []

  function resolve(name: string, seen = new Set<string>()): string[] {
    if (seen.has(name)) return []
    seen.add(name)
    return commandsOf(scripts.get(name)).flatMap((command) => {
      const [, called = ''] = CALLS_SCRIPT.exec(command) ?? []
      // What follows `||` or a pipe would hide a failure.
      return scripts.has(called) && !command.includes('|') ? resolve(called, seen) : command
    })
  }

  const own = resolve('test')
  if (own.length === 0) return []
  const callers = [...scripts.keys()].filter((name) => {
    const commands = resolve(name)
    return own.every((command) => commands.includes(command))
  })
  const launchers = ['npm run', 'pnpm run', 'yarn run', 'bun run', 'pnpm', 'yarn']
  return [...own, ...callers.flatMap((name) => launchers.map((launcher) => `${launcher} ${name}`))]
}

/** Gives nothing if the project has no tests. */
export async function testCommand(workspace: Workspace, signal: AbortSignal): Promise<string | undefined> {
  const { roots } = workspace
  if ((await testScript(workspace, roots[0])).length > 0) return 'npm test'
  const files = (await workspace.listFiles(roots, signal)).map((path) => shortPath(roots, path))
  const has = (pattern: RegExp): boolean => files.some((file) => pattern.test(file))
  const isJvm = (command: string): boolean => /^(?:mvn|gradle) /.test(command)
  return SUITES.find(([sign, command]) => has(sign) && (!isJvm(command) || has(/(?:^|\/)src\/test\//)))?.[1]
}
