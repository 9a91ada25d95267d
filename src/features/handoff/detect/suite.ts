/** The project's tests, and which changes call for them. */
import { join } from 'node:path'
import { readText } from '../../../core/files'
import { shortPath } from '../../../core/paths'
import { parseArguments } from '../../../core/toolbox'
import type { Workspace } from '../../../core/workspace'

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

/** The commands that the folder's `npm test` runs. */
export async function testScript(workspace: Workspace, folder: string): Promise<string[]> {
  const manifest = await readText(workspace, join(folder, 'package.json')).catch(() => undefined)
  const scripts = manifest && parseArguments(manifest.text)?.scripts
  const script = scripts && typeof scripts === 'object' && 'test' in scripts ? scripts.test : undefined
  if (typeof script !== 'string' || script.includes('no test specified')) return []
  return script
    .split(/&&|;/)
    .map((command) =>
      command
        .replace(/^\s*(?:\w+=\S+\s+)*/, '')
        .replace(' ./', ' ')
        .trim(),
    )
    .filter(Boolean)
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
