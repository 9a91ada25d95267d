import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import type { Readable } from 'node:stream'

export interface Program {
  file: string
  args: string[]
  cwd?: string
  env: NodeJS.ProcessEnv
  /** Without it, the program reads from the null device. */
  input?: string
  /** It leads a process group of its own. */
  detached?: boolean
}

export interface Child {
  pid: number
  stdout: Readable
  stderr: Readable
  /** The exit code, as a shell would give it. There may be output still to read. */
  exited: Promise<number>
  /** Ends the program if it is still running, and drops the rest of its output. */
  stop(): void
}

/** Fails if the program cannot be started. */
export type Launch = (program: Program) => Promise<Child>

export const launchHere: Launch = async ({ file, args, input, ...options }) => {
  const settings = { ...options, windowsHide: true }
  const child =
    input === undefined
      ? spawn(file, args, { ...settings, stdio: ['ignore', 'pipe', 'pipe'] })
      : spawn(file, args, settings)
  await once(child, 'spawn')
  child.stdin?.on('error', () => undefined).end(input)
  const { pid = 0, stdout, stderr } = child
  return {
    pid,
    stdout,
    stderr,
    exited: new Promise((done) =>
      child.once('exit', (code, signal) => done(code ?? 128 + constants.signals[signal ?? 'SIGKILL'])),
    ),
    stop(): void {
      child.kill()
      stdout.destroy()
      stderr.destroy()
    },
  }
}
