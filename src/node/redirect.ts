/** The browser's way back from a sign-in. */
import { randomUUID } from 'node:crypto'
import { addAbortListener, once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { oneLine } from '../core/text'

export interface Browser {
  open(url: URL): Promise<unknown>
  /** The address at which the browser reaches a port of this machine, if it runs on another. */
  forward?(url: string): Promise<string>
  /** Lets the user paste the address that the browser ended on, if it could not load it. `take` says why one is wrong. */
  offerPaste?(take: (address: string) => string | undefined, until: AbortSignal): void
  signal: AbortSignal
}

export interface Redirect {
  url: string
  state: string
  /** Waits for the browser. Throws if the sign-in was refused. */
  answer(): Promise<{ code: string; query: URLSearchParams }>
}

const NOT_THIS_ONE = 'This is not the sign-in that Tiller is waiting for.'

/** Listens on loopback while `signIn` runs. Only a visit that has the `state` counts, and no page repeats any of it. */
export async function withRedirect<T>(
  browser: Browser,
  { port = 0, path = '/callback' },
  signIn: (redirect: Redirect) => Promise<T>,
): Promise<T> {
  const { createServer } = await import('node:http')
  const server = createServer()
  const state = randomUUID()
  const ended = new AbortController()
  let arrive: (query: URLSearchParams) => void
  const arrived = new Promise<URLSearchParams>((resolve) => {
    arrive = resolve
  })
  server.on('request', ({ url = '' }, response) => {
    const query = queryOf(url)
    response.setHeader('content-type', 'text/plain')
    if (query.get('state') !== state) response.writeHead(400).end(NOT_THIS_ONE)
    else response.end('You can close this page and go back to Tiller.', () => arrive(query))
  })

  function take(address: string): string | undefined {
    const query = queryOf(address)
    return query.get('state') === state ? void arrive(query) : NOT_THIS_ONE
  }

  async function answer(): ReturnType<Redirect['answer']> {
    browser.offerPaste?.(take, ended.signal)
    const query = await new Promise<URLSearchParams>((resolve, reject) => {
      addAbortListener(browser.signal, () => reject(browser.signal.reason))
      void arrived.then(resolve)
    })
    const code = query.get('code')
    if (code) return { code, query }
    const reason = [query.get('error') ?? 'no reason given', query.get('error_description')].filter(Boolean)
    throw new Error(`The sign-in was refused: ${oneLine(reason.join(', '), 200)}.`)
  }

  await once(server.listen(port, '127.0.0.1'), 'listening')
  try {
    // Clients that people register by hand for other programs name `localhost`.
    const own = `http://${port ? 'localhost' : '127.0.0.1'}:${(server.address() as AddressInfo).port}${path}`
    return await signIn({ url: (await browser.forward?.(own)) ?? own, state, answer })
  } finally {
    ended.abort()
    server.close().closeAllConnections()
  }
}

const queryOf = (address: string): URLSearchParams => new URLSearchParams(/\?[^#]*/.exec(address.trim())?.[0])
