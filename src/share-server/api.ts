/** Publishing and deleting. */
import type { IncomingMessage } from 'node:http'
import { shareId, TOKEN, TOKEN_HEADER } from '../core/share-api'
import { formatSize, plural } from '../core/text'
import { MOST_PARTS, Transcript } from '../node/transcript'
import type { PublisherCheck } from './publishers'
import { Refused } from './refused'
import type { Store } from './store'

export interface Api {
  store: Store
  shareBytes: number
  publisherOf?: PublisherCheck
}

export async function answerApi(api: Api, id: string, request: IncomingMessage): Promise<object> {
  const { method, headers } = request
  if (method !== 'PUT' && method !== 'DELETE') throw new Refused(405, 'Use PUT or DELETE.')
  // A browser names the origin of every such request, and Tiller never does.
  if (headers.origin !== undefined) throw new Refused(403, 'A web page may not publish or delete.')
  const token = String(headers[TOKEN_HEADER])
  if (!TOKEN.test(token) || shareId(token) !== id) throw new Refused(403, 'Only its owner may change a share.')
  // The token is enough, so that someone whose sign-in has ended can still take a chat back.
  if (method === 'DELETE') {
    api.store.delete(id)
    return { id }
  }
  const publisher = await api.publisherOf?.(headers.authorization)
  const expiresAt = api.store.put(id, await readTranscript(request, api.shareBytes), publisher)
  return { id, expiresAt: new Date(expiresAt).toISOString() }
}

async function readTranscript(request: IncomingMessage, limit: number): Promise<Transcript> {
  const { 'content-type': type = '', 'content-length': length } = request.headers
  if (!/^application\/json\b/i.test(type)) throw new Refused(415, 'Send a transcript as application/json.')
  // Node reads no more of a body than its stated length.
  if (length === undefined) throw new Refused(411, 'Give a Content-Length.')
  if (Number(length) > limit)
    throw new Refused(413, `The chat is ${formatSize(Number(length))}, and the limit is ${formatSize(limit)}.`)
  const { json } = await import('node:stream/consumers')
  const body = await json(request).catch(() => undefined)
  if (Object(body).parts?.length > MOST_PARTS)
    throw new Refused(413, `The chat has over ${plural(MOST_PARTS, 'part')}, which is the limit.`)
  const parsed = Transcript.safeParse(body)
  if (parsed.success) return parsed.data
  const where = parsed.error.issues[0]?.path.join('.') || 'the JSON'
  throw new Refused(400, `That is not a transcript of version 1: see ${where}.`)
}
