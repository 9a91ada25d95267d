/** The trip through the browser, with PKCE. */
import { hash, randomBytes } from 'node:crypto'
import { isLoopback } from '../../core/http/loopback'
import { type Browser, withRedirect } from '../../node/redirect'
import { secure } from './issuer'

interface Request {
  redirect_uri: string
  state: string
  code_challenge: string
  code_challenge_method: string
}

export interface Authorized {
  /** The redirect's address, with the provider's answer as its query. */
  answer: URL
  state: string
  verifier: string
}

export function authorize(browser: Browser, path: string, pageFor: (request: Request) => URL): Promise<Authorized> {
  const forward = async (url: string): Promise<string> => onLoopback(url, (await browser.forward?.(url)) ?? url)
  return withRedirect({ ...browser, forward }, { path }, async ({ url, state, answer }) => {
    const verifier = randomBytes(32).toString('base64url')
    const challenge = { code_challenge: hash('sha256', verifier, 'base64url'), code_challenge_method: 'S256' }
    await browser.open(secure(pageFor({ redirect_uri: url, state, ...challenge }).href))
    return { answer: new URL(`?${(await answer()).query}`, url), state, verifier }
  })
}

/**
 * Providers let only the port of a registered redirect vary. A tunnel to a remote window fits that. The proxy of a
 * VS Code that runs in a browser does not, so there the user pastes the address.
 */
function onLoopback(own: string, forwarded: string): string {
  const url = new URL(own)
  const { port, pathname } = new URL(forwarded)
  if (isLoopback(forwarded) && pathname === url.pathname) url.port = port
  return url.href
}
