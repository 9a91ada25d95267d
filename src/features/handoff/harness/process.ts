/** Finds and runs a CLI that prints a JSON value a line. */
import { dirname, isAbsolute } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import which from 'which'
import { tail } from '../../../core/text'
import { ProcessGroups } from '../../../node/process-groups'
import type { Start } from './adapter'

/** How long to wait for the last lines when something that it started keeps the pipe open. */
const DRAIN_MS = 1000
/** How long it may take to save its thread once its turn is over. */
const WIND_DOWN_MS = 5000
const STDERR_BYTES = 1000

export interface Cli {
  lines: AsyncIterable<string>
  write(text: string): void
  /** Aborts when the process has gone. */
  gone: AbortSignal
  /** How it ended, with the last that it wrote to stderr. */
  exited: Promise<string>
  /** Lets it leave by itself. */
  windDown(): Promise<void>
  /** Ends it, and all that it started. */
  kill(): Promise<void>
}

/** Never one in the current folder, where Windows looks first and where a repository could have put it. */
export function findExecutable(name: string, env: NodeJS.ProcessEnv): string | undefined {
  const path = env.PATH ?? env.Path
  const found = path ? which.sync(name, { path, all: true, nothrow: true }) : undefined
  return found?.find((file) => isAbsolute(file) && dirname(file) !== process.cwd())
}

export async function startCli(file: string, start: Start, cwd: string, env: NodeJS.ProcessEnv): Promise<Cli> {
  // Node itself refuses to start the `.cmd` files that npm installs on Windows.
  const { default: spawn } = await import('cross-spawn')
  const groups = new ProcessGroups()
  const child = groups.start({ ...env, PWD: cwd }, (options) => spawn(file, start.args, { ...options, cwd }))
  const { stdin, stdout, stderr } = child
  if (!stdin || !stdout || !stderr) throw new Error(`Could not start ${file}: too many files are open.`)

  let errors = ''
  stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = tail(errors + text, STDERR_BYTES)
  })
  // If it dies without reading, its exit says more than the broken pipe.
  stdin.on('error', () => undefined).write(start.input)
  if (!start.listens) stdin.end()

  const reader = createInterface({ input: stdout })
  // Made now, since a reader drops the lines that come before it is iterated.
  const lines = reader[Symbol.asyncIterator]()
  const gone = new AbortController()
  const exited = new Promise<string>((done) => {
    const finish = (how: string): void => {
      reader.close()
      gone.abort()
      done(`${how}\n${errors}`.trim())
    }
    child.once('error', ({ message }) => finish(`It could not be started: ${message}`))
    child.once('exit', (code, signal) => {
      const how = signal ? `It was killed by ${signal}.` : `It exited with code ${code}.`
      setTimeout(() => setImmediate(finish, how), DRAIN_MS).unref()
      child.once('close', () => finish(how))
    })
  })

  let killing: Promise<void> | undefined
  return {
    lines,
    write: (text) => void stdin.write(text),
    gone: gone.signal,
    exited,
    async windDown(): Promise<void> {
      stdin.end()
      await Promise.race([exited, sleep(WIND_DOWN_MS, undefined, { ref: false })])
    },
    kill(): Promise<void> {
      killing ??= groups.close().then(async () => {
        await exited
        for (const stream of [stdin, stdout, stderr]) stream.destroy()
      })
      return killing
    },
  }
}
