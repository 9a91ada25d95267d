import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import type { Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import { formatSize, messageOf } from '../core/text'
import type { Shell, ShellProcess } from '../core/workspace'
import type { Child } from './launch'
import { ProcessGroups } from './process-groups'
import { findShell, outputEncoding } from './shell-dialects'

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
  /** That of the output, if the user named one. */
  encoding?: string
  env: NodeJS.ProcessEnv
}

/** Runs each command in a new process, which gives a true exit code and whole output under any shell. */
export function createShell({ program, encoding: configured, env }: ShellOptions): Shell {
  const encoding = outputEncoding(configured, env)
  const dialect = findShell(program, process.platform, encoding === 'utf-8')
  const groups = new ProcessGroups()

  function start(command: string, cwd: string, onOutput: (text: string) => void): ShellProcess {
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES)
      throw new Error(
        `The command is too long: over ${formatSize(MAX_COMMAND_BYTES)}. Put its text in a file with write_file.`,
      )
    if (command.includes('\0')) throw new Error('The command has a NUL character, which no shell can take.')
    const cwdFile = join(tmpdir(), `tiller-cwd-${randomUUID()}`)
    const [file, ...args] = dialect.commandLine(command)
    const starting = groups
      .launch({ file, args, cwd, env: { ...env, ...UNATTENDED, PWD: cwd, TILLER_CWD: cwdFile } })
      .catch((error: unknown) => {
        isAlive = () => false
        throw new Error(`Could not start ${file}: ${messageOf(error)}`)
      })
    let isAlive = (): boolean => true

    const exited = starting.then(async (child) => {
      isAlive = () => groups.isAlive(child.pid)
      for (const stream of [child.stdout, child.stderr]) readText(stream, encoding, onOutput)
      const code = await follow(child, isAlive).catch(async (error: unknown) => {
        // With the launcher gone, it would go on changing files where nobody hears it.
        await groups.kill(child.pid)
        throw error
      })
      if (isAlive()) {
        const poll = setInterval(() => isAlive() || clearInterval(poll), LEFTOVER_POLL_MS).unref()
      }
      return { code, cwd: takeFolder(cwdFile) }
    })

    async function kill(): Promise<void> {
      const child = await starting.catch(() => undefined)
      if (!child) return
      await groups.kill(child.pid)
      await exited.catch(() => undefined)
      child.stop()
    }

    return { exited, isAlive: () => isAlive(), kill }
  }

  return { name: dialect.name, syntax: dialect.syntax, start, close: () => groups.close() }
}

function readText(stream: Readable, encoding: string, onText: (text: string) => void): void {
  const decoder = new TextDecoder(encoding, { ignoreBOM: true })
  stream.on('data', (bytes: Buffer) => onText(decoder.decode(bytes, { stream: true })))
}

/** Gives the exit code once the last of the output has come. */
async function follow(child: Child, leftProcesses: () => boolean): Promise<number> {
  const streams = [child.stdout, child.stderr]
  const ended = Promise.allSettled(streams.map((stream) => finished(stream, { writable: false })))
  const code = await child.exited
  await new Promise((done) => {
    // The immediate lets output that is already in the pipe be read, even if the timer fires late.
    const drain = setTimeout(() => setImmediate(done), leftProcesses() ? DRAIN_MS : DAEMON_DRAIN_MS)
    void ended.then(done).then(() => clearTimeout(drain))
  })
  return code
}

function takeFolder(file: string): string | undefined {
  if (!existsSync(file)) return undefined
  const folder = readFileSync(file, 'utf8').replace(/\r?\n$/, '')
  rmSync(file)
  return folder ? resolve(folder) : undefined
}
