/** The server that `/share` publishes to. docs/sharing.md describes it. */
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { type AddressInfo, isIP } from 'node:net'
import { CONTENT_POLICY, page, toHtml } from '../node/transcript'
import { type Api, answerApi } from './api'
import { discover } from './issuer'
import type { ServerOptions } from './options'
import { publisherCheck } from './publishers'
import { Refused } from './refused'
import { Store } from './store'
import { CALLBACK, type Viewers, viewersOf } from './viewers'

const SWEEP_MS = 60_000

const HEADERS = {
  'content-security-policy': `${CONTENT_POLICY}; frame-ancestors 'none'`,
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-robots-tag': 'noindex, nofollow',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
}

export interface ShareServer {
  url: string
  close(): Promise<void>
}

interface Site extends Api {
  url: string
  viewers?: Viewers
}

/** `report` hears of what goes wrong in the server itself. */
export async function startShareServer(options: ServerOptions, report: (error: unknown) => void): Promise<ShareServer> {
  const { sso, host, shareBytes } = options
  const site: Site = { store: new Store(options), shareBytes, url: '' }
  if (sso) {
    const provider = await discover(sso)
    if (sso.audience) site.publisherOf = await publisherCheck(provider, sso)
    if (sso.clientId) site.viewers = await viewersOf(provider, sso.domains, () => site.url)
  }

  const server = createServer((request, response) => {
    answer(site, request, response).catch((error: unknown) => {
      if (!(error instanceof Refused)) report(error)
      refuse(
        request,
        response,
        error instanceof Refused ? error : new Refused(500, 'The server has a fault. See its log.'),
      )
    })
  })
  await once(server.listen(options.port, host), 'listening')
  const { port } = server.address() as AddressInfo
  site.url = options.url ?? `http://${isIP(host) === 6 ? `[${host}]` : host}:${port}`
  const sweep = async (): Promise<void> => site.store.sweep()
  const sweeping = setInterval(() => sweep().catch(report), Math.min(SWEEP_MS, options.lifeMs))

  return {
    url: site.url,
    async close(): Promise<void> {
      clearInterval(sweeping)
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}

async function answer(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { viewers } = site
  if (!isOwnName(request.headers.host, site.url)) throw new Refused(421, `This server answers at ${site.url}.`)
  const [, path = '', query] = /^([^?]*)(.*)$/.exec(request.url ?? '') ?? []
  const [, route, id = ''] = /^\/(s|api\/shares)\/([\da-f]{32})$/.exec(path) ?? []
  if (route === 'api/shares') return send(response, 200, await answerApi(site, id, request))
  if (request.method !== 'GET' && request.method !== 'HEAD') throw new Refused(404, 'There is nothing here.')
  if (path === '/')
    return send(response, 200, page('Tiller share server', `To share here, set shareUrl to ${site.url}`))
  if (viewers && path === CALLBACK)
    return redirect(response, await viewers.finishLogin(new URLSearchParams(query), request, response))
  // Before the look-up, so that a stranger cannot tell which links exist.
  if (route && viewers && !(await viewers.isSignedIn(request)))
    return redirect(response, await viewers.startLogin(id, response))
  const transcript = await site.store.get(id)
  if (!transcript) throw new Refused(404, 'There is no such chat. It may have expired, or been unshared.')
  send(response, 200, await toHtml(transcript))
}

/** Any other name may be a web page's own, pointed at this machine to get round the browser's rules. */
function isOwnName(host: string | undefined, url: string): boolean {
  const name = host?.toLowerCase().replace(/:\d+$/, '') ?? ''
  return name === new URL(url).hostname || name === 'localhost' || isIP(name.replace(/^\[|\]$/g, '')) > 0
}

function send(response: ServerResponse, status: number, body: string | object): void {
  const [type, text] = typeof body === 'string' ? ['text/html', body] : ['application/json', JSON.stringify(body)]
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(text)
}

function redirect(response: ServerResponse, location: string): void {
  response.writeHead(303, { ...HEADERS, location }).end()
}

function refuse(request: IncomingMessage, response: ServerResponse, { status, message }: Refused): void {
  if (status === 401) response.setHeader('www-authenticate', 'Bearer')
  send(response, status, request.url?.startsWith('/api/') ? { error: message } : page('Not available', message))
}
