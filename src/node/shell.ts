import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { constants, tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { messageOf } from '../core/text'
import type { Shell, ShellProcess } from '../core/workspace'
import { ProcessGroups } from './process-groups'
import { findShell } from './shell-dialects'

/** How long to wait for the last output when a background process keeps the pipe open. */
const DRAIN_MS = 200
/** With nothing left running the pipe closes by itself, unless a daemon has taken it along. */
const DAEMON_DRAIN_MS = 2000
/** A little under what the system takes as an argument. */
const MAX_COMMAND_BYTES = process.platform === 'win32' ? 30_000 : 128_000
const LEFTOVER_POLL_MS = 1000

/** Nobody is at the keyboard, so whatever would wait for a key must carry on or fail instead. */
export const UNATTENDED = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
}

export interface ShellOptions {
  /** The program, if the user chose one. */
  program?: string
  env: NodeJS.ProcessEnv
}

/** Runs each command in a new process, which gives a true exit code and whole output under any shell. */
export function createShell({ program, env }: ShellOptions): Shell {
  const dialect = findShell(program)
  const groups = new ProcessGroups()

  function start(command: string, cwd: string, onOutput: (text: string) => void): ShellProcess {
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES)
      throw new Error('The command is too long. Put its text in a file with write_file.')
    const cwdFile = join(tmpdir(), `tiller-cwd-${randomUUID()}`)
    const [file, ...args] = dialect.commandLine(command)
    const child = groups.start((options) =>
      spawn(file, args, {
        ...options,
        cwd,
        env: { ...env, ...UNATTENDED, PWD: cwd, TILLER_CWD: cwdFile },
        stdio: ['ignore', 'pipe', 'pipe'],
      }),
    )
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', onOutput)
    const { pid } = child
    const isAlive = (): boolean => pid !== undefined && groups.isAlive(pid)

    const exited = exitCode(child, isAlive).then(
      (code) => {
        if (isAlive()) {
          const poll = setInterval(() => isAlive() || clearInterval(poll), LEFTOVER_POLL_MS).unref()
        }
        return { code, cwd: takeFolder(cwdFile) }
      },
      (error: unknown) => Promise.reject(new Error(`Could not start ${file}: ${messageOf(error)}`)),
    )

    async function kill(): Promise<void> {
      if (pid) await groups.kill(pid)
      await exited
      for (const stream of [child.stdout, child.stderr]) stream.destroy()
    }

    return { exited, isAlive, kill }
  }

  return { name: dialect.name, syntax: dialect.syntax, start, close: () => groups.close() }
}

function exitCode(child: ChildProcess, leftProcesses: () => boolean): Promise<number> {
  return new Promise((done, fail) => {
    child.once('error', fail).once('exit', (code, signal) => {
      const finish = (): void => {
        clearTimeout(drain)
        done(code ?? 128 + constants.signals[signal ?? 'SIGKILL'])
      }
      // The immediate lets output that is already in the pipe be read, even if the timer fires late.
      const drain = setTimeout(() => setImmediate(finish), leftProcesses() ? DRAIN_MS : DAEMON_DRAIN_MS)
      child.once('close', finish)
    })
  })
}

function takeFolder(file: string): string | undefined {
  if (!existsSync(file)) return undefined
  const folder = readFileSync(file, 'utf8').replace(/\r?\n$/, '')
  rmSync(file)
  return folder ? resolve(folder) : undefined
}
