import { execFile } from 'node:child_process'
import { promisify } from 'node:util'

const run = promisify(execFile)

/** Runs a git command that only reads. It takes no lock and starts no helper, and no inherited variable redirects it. */
export async function readGit(cwd: string, args: string[], signal?: AbortSignal): Promise<string> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')))
  const guards = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false']
  const { stdout } = await run('git', [...guards, ...args], { cwd, env, signal, maxBuffer: 200e6, windowsHide: true })
  return stdout
}
