import type { IncomingMessage, RequestOptions } from 'node:http'
import { agentFor } from './proxy'
import { isUntrusted, systemRoots } from './system-roots'

/** The hosts that only the system's authorities vouch for. */
const rootsByHost = new Map<string, string[]>()

const ignore = (): void => undefined

/** The other end closed a connection that was working. */
export function isDropped({ code }: { code?: string }): boolean {
  return code === 'ECONNRESET' || code === 'EPIPE'
}

/**
 * As much of `fetch` as a provider's SDK needs, over `node:http`. The built-in one gives up after 300 s of
 * silence, ignores proxy variables and takes more memory. Redirects are not followed, so a key goes to one place.
 */
export async function fetchOverHttp(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const url = new URL(String(input))
  const options = {
    method: init.method,
    // VS Code's proxy support would close the connection after each request, and every step would pay for a handshake.
    headers: { connection: 'keep-alive', ...Object.fromEntries(new Headers(init.headers)) },
    signal: init.signal ?? undefined,
    agent: await agentFor(url),
  }
  const response = await sendRequest(url, options, init.body)
  const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)])
  return new Response(response, { status: response.statusCode, headers })
}

/** Resolves once the headers have arrived. */
export async function sendRequest(url: URL, options: RequestOptions, body?: unknown): Promise<IncomingMessage> {
  const known = rootsByHost.get(url.host)
  try {
    return await sendOnce(url, known ? { ...options, ca: known } : options, body)
  } catch (error) {
    if (!(error instanceof Error) || !isUntrusted(error as NodeJS.ErrnoException)) throw error
    // The handshake failed, so nothing has been sent. Reading the system's store only now keeps start-up quick.
    if (known) rootsByHost.delete(url.host)
    const ca = known ? undefined : await systemRoots()
    if (ca?.length === 0) throw error
    const response = await sendOnce(url, ca ? { ...options, ca } : options, body)
    if (ca) rootsByHost.set(url.host, ca)
    return response
  }
}

async function sendOnce(
  url: URL,
  options: RequestOptions & { ca?: string[] },
  body?: unknown,
): Promise<IncomingMessage> {
  const { request } = url.protocol === 'https:' ? await import('node:https') : await import('node:http')
  return new Promise((resolve, reject) => {
    // A request that is still waiting for a proxy's tunnel does not report its own abort.
    options.signal?.addEventListener('abort', () => reject(options.signal?.reason))
    function send(): void {
      let answered = false
      const outgoing = request(url, options, (incoming) => {
        answered = true
        resolve(incoming)
      })
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        // A kept connection may close just as it is used again. llama.cpp closes its own after every stream.
        if (outgoing.reusedSocket && !answered && isDropped(error)) send()
        else reject(error)
      })
      // An abort just as a whole reply has arrived is reported on the socket, after Node has stopped listening to it.
      outgoing.once('socket', (socket) => socket.off('error', ignore).on('error', ignore))
      outgoing.end(body)
    }
    send()
  })
}
