import { execFile } from 'node:child_process'
import { promisify } from 'node:util'

const run = promisify(execFile)

const GUARDS = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false']

export interface GitOptions {
  /** The environment, of which git's own variables are dropped. */
  inherited?: NodeJS.ProcessEnv
  /** Those of git's variables that are meant. */
  variables?: NodeJS.ProcessEnv
  signal?: AbortSignal
  input?: string
}

/** Runs git so that it takes no optional lock and starts no monitor, and no inherited variable redirects it. */
export async function runGit(cwd: string, args: string[], options: GitOptions): Promise<Buffer> {
  const { inherited = process.env, variables, signal, input } = options
  const own = Object.entries(inherited).filter(([name]) => !name.startsWith('GIT_'))
  const env = { ...Object.fromEntries(own), ...variables }
  const settings = { cwd, env, signal, encoding: 'buffer', maxBuffer: 500e6, windowsHide: true } as const
  const running = run('git', [...GUARDS, ...args], settings)
  running.child.stdin?.on('error', () => undefined).end(input)
  return (await running).stdout
}

/** Runs a git command that only reads, and fetches nothing. */
export function readGitBytes(cwd: string, args: string[], signal?: AbortSignal, input?: string): Promise<Buffer> {
  return runGit(cwd, args, { variables: { GIT_NO_LAZY_FETCH: '1' }, signal, input })
}

export async function readGit(cwd: string, args: string[], signal?: AbortSignal): Promise<string> {
  return (await readGitBytes(cwd, args, signal)).toString()
}
