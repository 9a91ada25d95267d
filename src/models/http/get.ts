import { explain, Failure } from '../errors'
import { parseJson } from '../json'
import { createClient, type Endpoint } from './client'

export interface Limits {
  timeoutMs: number
  signal?: AbortSignal
}

/** The JSON at a path under the base URL, or at a whole URL. Rejects with a `ModelError`, or the signal's reason. */
export async function getJson(endpoint: Endpoint, path: string, { timeoutMs, signal }: Limits): Promise<unknown> {
  const client = await createClient(endpoint)
  const timeout = AbortSignal.timeout(timeoutMs)
  try {
    const response = await client
      .get(path, { signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]) })
      .asResponse()
    return parseJson(await response.text())
  } catch (error) {
    signal?.throwIfAborted()
    if (!timeout.aborted) throw explain(error, endpoint)
    throw new Failure('unreachable', `${new URL(endpoint.baseUrl).host} did not answer in ${timeoutMs / 1000} s.`)
  }
}

/** The URL of one of a server's own pages, which sit beside its `/v1`. */
export function besideApi({ baseUrl }: Endpoint, path: string): string {
  return baseUrl.replace(/(\/v1)?\/*$/, '') + path
}
