import { Failure } from '../errors'
import { parseJson } from '../json'
import { authorized } from './authorized'
import { createClient, type Endpoint } from './client'

export interface Limits {
  timeoutMs: number
  signal?: AbortSignal
}

/** The JSON at a path under the base URL, or at a whole URL. Rejects with a `ModelError`, or the signal's reason. */
export async function getJson(endpoint: Endpoint, path: string, { timeoutMs, signal }: Limits): Promise<unknown> {
  const timeout = AbortSignal.timeout(timeoutMs)
  const either = AbortSignal.any(signal ? [signal, timeout] : [timeout])
  try {
    return await authorized(endpoint, either, async (keyed) => {
      const client = await createClient(keyed)
      const response = await client.get(path, { signal: either }).asResponse()
      return parseJson(await response.text())
    })
  } catch (error) {
    signal?.throwIfAborted()
    if (!timeout.aborted) throw error
    throw new Failure('unreachable', `${new URL(endpoint.baseUrl).host} did not answer in ${timeoutMs / 1000} s.`)
  }
}

/** The URL of one of a server's own pages, which sit beside its `/v1`. */
export function besideApi({ baseUrl }: Endpoint, path: string): string {
  return baseUrl.replace(/(\/v1)?\/*$/, '') + path
}
