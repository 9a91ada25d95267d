/** Input that is piped in. A program that starts Tiller may hand down a stdin that it never writes to or closes. */
import { fstatSync } from 'node:fs'
import { decode, withoutBom } from '../core/encoding'
import { formatSize } from '../core/text'
import type { Prompt } from '../protocol/entries'
import { UsageError } from './options'
import { printAside } from './print'

const MAX_BYTES = 1_000_000
/** How long to wait for the first byte. A shell makes pipes, and a socket is nearly always a parent program's default. */
const FIRST_MS = { pipe: 3000, socket: 200 }
const SILENCE_MS = 30_000

/** Beside a prompt, piped text is an attachment, so that no `@` or `/` in it has any effect. */
export async function promptOf(given?: string): Promise<Prompt> {
  const isAlone = given === undefined
  const piped = await readPiped(isAlone)
  const text = given ?? piped
  if (!text.trim()) throw new UsageError('Give a prompt with -p, or pipe one in.')
  return isAlone || !piped.trim()
    ? { text: text.trim() }
    : { text, attachments: [{ label: 'Piped input', text: piped }] }
}

async function readPiped(isPatient: boolean): Promise<string> {
  const stats = fstatSync(0)
  if (stats.isCharacterDevice()) return ''
  const { stdin } = process
  const chunks: Buffer[] = []
  let [size, timer]: [number, NodeJS.Timeout?] = [0]
  await new Promise<void>((resolve, reject) => {
    function waitFor(ms: number): void {
      clearTimeout(timer)
      if (isPatient || stats.isFile()) return
      timer = setTimeout(() => {
        if (ms > FIRST_MS.socket)
          printAside(`Standard input was silent for ${ms / 1000} s, so Tiller stopped reading it.`)
        resolve()
      }, ms)
    }
    waitFor(stats.isSocket() ? FIRST_MS.socket : FIRST_MS.pipe)
    stdin.on('end', resolve).on('error', reject)
    stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk)
      size += chunk.length
      if (size <= MAX_BYTES) waitFor(SILENCE_MS)
      else
        reject(
          new UsageError(
            `The piped input is over the limit of ${formatSize(MAX_BYTES)}. Name a file in the prompt instead.`,
          ),
        )
    })
  }).finally(() => {
    clearTimeout(timer)
    stdin.destroy()
  })
  const decoded = await decode(Buffer.concat(chunks))
  if (!decoded) throw new UsageError('The piped input is not text.')
  return withoutBom(decoded.text)
}
