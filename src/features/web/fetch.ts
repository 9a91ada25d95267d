/** From a URL to a page, with the user's consent to each host on the way. */
import type { IncomingMessage } from 'node:http'
import { oneLine } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { Page } from '../../core/web'
import type { WebHost } from '../../protocol/entries'
import { apparentReach, locate, parseUrl } from './address'
import type { Consent } from './consent'
import { type Content, mayBeText, notText, readable } from './content'
import { exchange, readBody, statusOf } from './http'

const MAX_REDIRECTS = 10
const REDIRECTS = [301, 302, 303, 307, 308]
const HEADERS = { accept: 'text/markdown, text/html;q=0.9, text/*;q=0.8, application/json;q=0.8, */*;q=0.1' }

interface Fetcher {
  consent: Consent
  assets: string
}

export async function fetchPage({ consent, assets }: Fetcher, turn: Turn, address: string): Promise<Page> {
  let url = parseUrl(address)
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const admit = (reach: WebHost['reach']): Promise<void> =>
      consent.require(turn, { action: 'fetch', subject: url.href }, { host: url.host, reach })
    await admit(await apparentReach(url))
    const { reach, addresses } = await locate(url)
    await admit(reach)
    const reply = await exchange({ url, headers: HEADERS, addresses }, turn.signal, read)
    if (!('location' in reply)) return readable(assets, url.href, reply, turn.signal)
    url = parseUrl(reply.location, url)
  }
  throw new Error(`It redirects more than ${MAX_REDIRECTS} times.`)
}

async function read(response: IncomingMessage): Promise<Content | { location: string }> {
  const { location, 'content-type': type = '' } = response.headers
  const status = statusOf(response)
  // Node reads a header as Latin-1, and servers send UTF-8.
  if (location && REDIRECTS.includes(status)) return { location: Buffer.from(location, 'latin1').toString() }
  if (status >= 300) throw new Error(`It answered ${oneLine(`${status} ${response.statusMessage}`, 60)}.`)
  if (!mayBeText(type)) throw notText(type)
  return { type, body: await readBody(response) }
}
