import { explain, Failure } from '../errors'
import type { Endpoint } from './client'

/** Runs `send` with the credential's token as the key. After a 401 it runs once more, if there is a fresh token. */
export async function authorized<T>(
  endpoint: Endpoint,
  signal: AbortSignal | undefined,
  send: (endpoint: Endpoint) => Promise<T>,
): Promise<T> {
  const { credential } = endpoint
  const attempt = (apiKey?: string): Promise<T> =>
    send({ ...endpoint, apiKey }).catch((error: unknown) => {
      signal?.throwIfAborted()
      throw explain(error, { ...endpoint, apiKey })
    })

  const token = credential ? await credential.token(signal) : endpoint.apiKey
  try {
    return await attempt(token)
  } catch (error) {
    if (!credential || !(error instanceof Failure) || error.details.status !== 401) throw error
    const fresh = await credential.token(signal, token)
    if (fresh === token) throw error
    return attempt(fresh)
  }
}
