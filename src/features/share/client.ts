/** Publishes a chat, and takes it back. */
import type { Credential } from '../../core/credential'
import { fetchOverHttp } from '../../core/http/fetch'
import { isLoopback } from '../../core/http/loopback'
import { shareId, TOKEN_HEADER } from '../../core/share-api'
import { messageOf, oneLine } from '../../core/text'
import type { Transcript } from '../../node/transcript'
import type { Copy, ShareRecord } from './record'

const PATIENCE_MS = 30_000
const LONGEST_REPLY = 10_000

interface Reply {
  status: number
  /** What a share server says. Another server may answer 200 to anything. */
  id?: unknown
  error?: unknown
  expiresAt?: unknown
}

/** Gives the day on which the copy expires. Call it within `record.exclusively`. */
export async function upload(
  record: ShareRecord,
  copy: Copy,
  transcript: Transcript,
  credential: Credential | undefined,
  signal?: AbortSignal,
): Promise<string | undefined> {
  // A model's key is not for this server, even if they share an address.
  const signIn = credential?.kind === 'oidc' ? credential : undefined
  if (signIn && !copy.server.startsWith('https:') && !isLoopback(copy.server))
    throw new Error(`Your sign-in is not sent to ${copy.server} unencrypted. Use an https:// shareUrl.`)
  const body = JSON.stringify(transcript)
  const bearer = await signIn?.token(signal)
  let reply = await send(copy, 'PUT', { body, bearer, signal })
  if (reply.status === 401 && signIn)
    reply = await send(copy, 'PUT', { body, bearer: await signIn.token(signal, bearer), signal })
  if (reply.status === 401 && !signIn)
    throw new Error(`${copy.server} needs you to sign in: use "Tiller: Sign In", or "tiller login ${copy.server}".`)
  requireSuccess(copy, reply)
  if (!copy.confirmed) record.write({ ...copy, confirmed: true })
  return /^\d{4}-\d\d-\d\d/.exec(String(reply.expiresAt))?.[0]
}

/** Updates stop even if the server cannot be reached, and the token is then kept for another try. */
export async function unshare(record: ShareRecord, signal?: AbortSignal): Promise<void> {
  record.isStopped = true
  await record.exclusively(async () => {
    const copy = record.read()
    if (copy) requireSuccess(copy, await send(copy, 'DELETE', { signal }))
    record.forget()
  })
}

async function send(
  { server, token }: Copy,
  method: 'PUT' | 'DELETE',
  { body, bearer, signal }: { body?: string; bearer?: string; signal?: AbortSignal },
): Promise<Reply> {
  const timeout = AbortSignal.timeout(PATIENCE_MS)
  try {
    const response = await fetchOverHttp(`${server}/api/shares/${shareId(token)}`, {
      method,
      body,
      headers: {
        [TOKEN_HEADER]: token,
        ...(body && { 'content-type': 'application/json' }),
        ...(bearer && { authorization: `Bearer ${bearer}` }),
      },
      signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]),
    })
    return { ...(await fieldsOf(response)), status: response.status }
  } catch (error) {
    const why = timeout.aborted ? `no answer in ${PATIENCE_MS / 1000} s` : messageOf(error) || 'no connection'
    throw new Error(`${server} could not be reached (${why}).`)
  }
}

async function fieldsOf({ body }: Response): Promise<object> {
  let text = ''
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk
    if (text.length > LONGEST_REPLY) break
  }
  try {
    return JSON.parse(text)
  } catch {
    return {}
  }
}

function requireSuccess({ server, token }: Copy, { status, id, error }: Reply): void {
  if (status === 200 && id === shareId(token)) return
  if (typeof error === 'string') throw new Error(`${server} refused: ${oneLine(error, 300)}`)
  throw new Error(`${server} did not answer as a share server does (status ${status}).`)
}
