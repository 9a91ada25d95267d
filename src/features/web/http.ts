/** One request, within limits on time and size. It has no cookies, and follows no redirect. */

import type { LookupAddress } from 'node:dns'
import type { IncomingMessage } from 'node:http'
import type { LookupFunction } from 'node:net'
import { promisify } from 'node:util'
import { sendRequest } from '../../core/http/fetch'
import { agentFor } from '../../core/http/proxy'
import { readUpTo } from '../../core/streams'
import { formatSize, hasCode, messageOf } from '../../core/text'

const TIMEOUT_MS = 30_000
const MAX_BYTES = 5_000_000
const TOO_LARGE = `It is larger than ${formatSize(MAX_BYTES)}.`

export interface Request {
  url: URL
  headers: Record<string, string>
  /** Makes it a POST. */
  json?: object
  /** Used in place of a second look-up, which might give others. */
  addresses?: LookupAddress[]
}

/** The connection lasts until `read` has ended. */
export async function exchange<T>(
  { url, headers, json, addresses }: Request,
  signal: AbortSignal,
  read: (response: IncomingMessage) => Promise<T>,
): Promise<T> {
  const [timeout, finished] = [AbortSignal.timeout(TIMEOUT_MS), new AbortController()]
  const options = {
    method: json ? 'POST' : 'GET',
    headers: {
      'user-agent': 'Mozilla/5.0 (compatible; Tiller)',
      'accept-encoding': 'gzip, br',
      ...(json && { 'content-type': 'application/json' }),
      ...headers,
    },
    // A kept connection might lead to an address that was not checked.
    agent: (await agentFor(url)) ?? false,
    lookup: addresses && answering(addresses),
    signal: AbortSignal.any([signal, timeout, finished.signal]),
  }
  try {
    return await read(await sendRequest(url, options, json && JSON.stringify(json)))
  } catch (error) {
    signal.throwIfAborted()
    const cause = error instanceof AggregateError ? error.errors[0] : error
    throw new Error(`${url.host}: ${timeout.aborted ? `It took over ${TIMEOUT_MS / 1000} s.` : messageOf(cause)}`)
  } finally {
    finished.abort()
  }
}

const answering =
  (addresses: LookupAddress[]): LookupFunction =>
  (_name, { all }, callback) =>
    process.nextTick(callback, null, all ? addresses : addresses[0]?.address, addresses[0]?.family)

/** The limit holds both before and after decompression. */
export async function readBody(response: IncomingMessage): Promise<Buffer> {
  if (Number(response.headers['content-length']) > MAX_BYTES) throw new Error(TOO_LARGE)
  const body = await readUpTo(response, MAX_BYTES, TOO_LARGE)
  const encoding = response.headers['content-encoding']?.toLowerCase() ?? ''
  if (body.length === 0 || !/^(br|(x-)?gzip|deflate)$/.test(encoding)) return body
  const { brotliDecompress, unzip } = await import('node:zlib')
  const decompress = encoding === 'br' ? promisify(brotliDecompress) : promisify(unzip)
  return decompress(body, { maxOutputLength: MAX_BYTES }).catch((error) => {
    throw new Error(hasCode(error, 'ERR_BUFFER_TOO_LARGE') ? TOO_LARGE : `Its ${encoding} data is damaged.`)
  })
}

export const statusOf = ({ statusCode }: IncomingMessage): number => statusCode ?? 0
