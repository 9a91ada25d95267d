/** What a sign-in needs from someone at a terminal. */
import { createInterface } from 'node:readline'
import { Writable } from 'node:stream'
import type { Browser } from '../node/redirect'
import { printAside } from './print'

const SIGN_IN_MS = 900_000

/** Gives the next line, trimmed, or nothing once the input has ended. */
export type ReadLine = () => Promise<string | undefined>

/** What is typed while `work` runs is not echoed, since any of it may be a secret. */
export async function withHiddenInput<T>(work: (readLine: ReadLine) => Promise<T>): Promise<T> {
  const output = new Writable({ write: (_chunk, _encoding, done) => done() })
  const reader = createInterface({ input: process.stdin, output, terminal: process.stdin.isTTY })
  // The terminal is in raw mode, where Ctrl+C is only a key.
  reader.on('SIGINT', () => process.emit('SIGINT') || process.exit(130))
  const lines = reader[Symbol.asyncIterator]()
  try {
    return await work(async () => (await lines.next()).value?.trim())
  } finally {
    reader.close()
  }
}

/** Prints the address, and opens it too unless a script is reading. */
export function browserHere(readLine: ReadLine): Browser {
  return {
    signal: AbortSignal.timeout(SIGN_IN_MS),
    async open(url): Promise<void> {
      printAside(`Sign in at ${url.href}`)
      if (!process.stderr.isTTY) return
      const { default: open } = await import('open')
      const failed = (): void => printAside('No browser could be started here.')
      await open(url.href).then((child) => child.on('error', failed), failed)
    },
    async offerPaste(take): Promise<void> {
      printAside('If the browser ends on a page that does not load, paste its address here.')
      for (let line = await readLine(); line !== undefined; line = await readLine()) {
        const problem = take(line)
        if (!problem) return
        if (line) printAside(problem)
      }
    },
  }
}

export function checkKey(key: string): void {
  if (/[^!-~]/.test(key)) throw new Error('That is not a key: it has a space or an unusual character in it.')
}
