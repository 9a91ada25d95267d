/** From the bytes of a reply to text. */
import { once } from 'node:events'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import pLimit from 'p-limit'
import { decode } from '../../core/encoding'
import { messageOf, oneLine } from '../../core/text'
import type { Page } from '../../core/web'

const CONVERSION_MS = 20_000
const CONVERSION_MB = 512
const onThread = pLimit(2)

export interface Content {
  /** The Content-Type header. */
  type: string
  body: Buffer
}

/** Servers call what they do not know an octet stream, source code included, so there the bytes decide. */
export const mayBeText = (type: string): boolean =>
  /^(text\/|$)|[/+-](json|ndjson|xml|yaml|toml|javascript|typescript|sh|sql|octet-stream)\s*(;|$)/i.test(type)

export const notText = (type: string): Error =>
  new Error(`It is binary (${oneLine(type, 80) || 'of no stated type'}). Only HTML, text and JSON can be read.`)

export async function readable(assets: string, url: string, content: Content, signal: AbortSignal): Promise<Page> {
  const start = content.body.toString('latin1', 0, 2048)
  const isHtml = content.type ? /^[\w/]*html/i.test(content.type) : /<(!doctype html|html)\b/i.test(start)
  const text = await textOf(content, isHtml ? start : '')
  if (text === undefined) throw notText(content.type)
  return isHtml ? onThread(() => convert(assets, { url, html: text }, signal)) : { url, title: '', text }
}

/** As in a browser, a byte order mark outranks the header, and that the markup. With none, the bytes are judged. */
async function textOf({ type, body }: Content, markup: string): Promise<string | undefined> {
  const hasBom = /^(efbbbf|fffe|feff)/.test(body.toString('hex', 0, 3))
  const [, charset] =
    /charset=["']?([\w-]+)/i.exec(type) ?? /<meta[^<>]+charset\s*=\s*["']?([\w-]+)/i.exec(markup) ?? []
  const declared = charset && !hasBom ? await decodeAs(charset, body) : undefined
  return declared === undefined || declared.includes('\0') ? (await decode(body))?.text : declared
}

async function decodeAs(charset: string, body: Buffer): Promise<string | undefined> {
  if (/^utf-?8$/i.test(charset)) return body.toString()
  const iconv = await import('iconv-lite')
  // On the web, these names mean Windows-1252.
  const name = /^(iso-8859-1|latin1|(us-)?ascii)$/i.test(charset) ? 'windows-1252' : charset
  return iconv.encodingExists(name) ? iconv.decode(body, name) : undefined
}

/** A page can keep a parser busy for minutes, so that works on a thread that can be ended. */
async function convert(assets: string, workerData: { url: string; html: string }, signal: AbortSignal): Promise<Page> {
  signal.throwIfAborted()
  const resourceLimits = { maxOldGenerationSizeMb: CONVERSION_MB }
  const worker = new Worker(join(assets, 'web-worker.js'), { workerData, resourceLimits, env: {} })
  const timeout = AbortSignal.timeout(CONVERSION_MS)
  try {
    const [page] = await once(worker, 'message', { signal: AbortSignal.any([signal, timeout]) })
    return page
  } catch (error) {
    signal.throwIfAborted()
    const why = timeout.aborted ? `It took over ${CONVERSION_MS / 1000} s.` : messageOf(error)
    throw new Error(`The page could not be turned into text. ${why}`)
  } finally {
    await worker.terminate()
  }
}
