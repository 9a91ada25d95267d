import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { oneLine } from '../../../core/text'
import { unlessAborted } from './waiting'

interface Redirect {
  url: string
  answer(signal: AbortSignal): Promise<{ authorizationCode: string; iss?: string }>
  close(): void
}

/** Listens on loopback for the browser to come back from a sign-in. Only a visit that has the `state` counts. */
export async function awaitRedirect(state: string, port = 0): Promise<Redirect> {
  const { createServer } = await import('node:http')
  const server = createServer()
  const visited = new Promise<URLSearchParams>((resolve) => {
    server.on('request', ({ url = '' }, response) => {
      const query = new URLSearchParams(url.replace(/^[^?]*/, ''))
      response.setHeader('content-type', 'text/plain')
      if (query.get('state') !== state)
        response.writeHead(400).end('This is not the sign-in that Tiller is waiting for.')
      else response.end('You can close this page and go back to Tiller.', () => resolve(query))
    })
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  // Clients that people register by hand for other programs name `localhost`.
  const host = port ? 'localhost' : '127.0.0.1'
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}/callback`,
    answer: (signal) => unlessAborted(visited, signal).then(readAnswer),
    close: () => server.close().closeAllConnections(),
  }
}

function readAnswer(query: URLSearchParams): { authorizationCode: string; iss?: string } {
  const authorizationCode = query.get('code')
  if (!authorizationCode)
    throw new Error(`The sign-in was refused: ${oneLine(query.get('error') ?? 'no reason given', 80)}.`)
  return { authorizationCode, iss: query.get('iss') ?? undefined }
}
