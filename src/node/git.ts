import type { Readable } from 'node:stream'
import { readUpTo } from '../core/streams'
import { formatSize } from '../core/text'
import { type Child, runProgram } from './launch'

const MAX_OUTPUT_BYTES = 500_000_000
const GUARDS = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false']

export interface GitOptions {
  /** The environment, of which git's own variables are dropped. */
  inherited?: NodeJS.ProcessEnv
  /** Those of git's variables that are meant. */
  variables?: NodeJS.ProcessEnv
  signal?: AbortSignal
  input?: string
  /** Exit code 1 is an answer, as it is for a search that finds nothing. */
  mayFail?: boolean
}

/** Runs git so that it takes no optional lock and starts no monitor, and no inherited variable redirects it. */
export async function runGit(cwd: string, args: string[], options: GitOptions): Promise<Buffer> {
  const { inherited = process.env, variables, signal, input, mayFail } = options
  const own = Object.entries(inherited).filter(([name]) => !name.startsWith('GIT_'))
  const env = { ...Object.fromEntries(own), ...variables }
  return runProgram({ file: 'git', args: [...GUARDS, ...args], cwd, env, input }, read, signal)

  async function read({ exited, stdout, stderr }: Child): Promise<Buffer> {
    const [code, output, complaint] = await Promise.all([exited, readAll(stdout), readAll(stderr)])
    if (code === 0 || (code === 1 && mayFail)) return output
    throw new Error(complaint.toString().trim() || `git ended with exit code ${code}.`)
  }
}

const readAll = (stream: Readable): Promise<Buffer> =>
  readUpTo(stream, MAX_OUTPUT_BYTES, `git printed more than ${formatSize(MAX_OUTPUT_BYTES)}.`)

/** Runs a git command that only reads, and fetches nothing. */
export function readGitBytes(cwd: string, args: string[], signal?: AbortSignal, input?: string): Promise<Buffer> {
  return runGit(cwd, args, { variables: { GIT_NO_LAZY_FETCH: '1' }, signal, input })
}

export async function readGit(cwd: string, args: string[], signal?: AbortSignal): Promise<string> {
  return (await readGitBytes(cwd, args, signal)).toString()
}
