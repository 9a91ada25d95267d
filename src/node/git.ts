import { execFile } from 'node:child_process'
import { promisify } from 'node:util'

const run = promisify(execFile)

const GUARDS = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false']

/** Runs a git command that only reads. It takes no lock and starts no helper, and no inherited variable redirects it. */
export async function readGitBytes(cwd: string, args: string[], signal?: AbortSignal, input?: string): Promise<Buffer> {
  const own = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))
  const env = { ...Object.fromEntries(own), GIT_NO_LAZY_FETCH: '1' }
  const options = { cwd, env, signal, encoding: 'buffer', maxBuffer: 500e6, windowsHide: true } as const
  const running = run('git', [...GUARDS, ...args], options)
  running.child.stdin?.on('error', () => undefined).end(input)
  return (await running).stdout
}

export async function readGit(cwd: string, args: string[], signal?: AbortSignal): Promise<string> {
  return (await readGitBytes(cwd, args, signal)).toString()
}
