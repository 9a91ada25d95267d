/** What publishing and viewing share of single sign-on. */
import type { Configuration } from 'openid-client'
import { fetchOverHttp } from '../core/http/fetch'
import { messageOf } from '../core/text'
import type { SsoOptions } from './options'
import { Refused } from './refused'

/** Honours the proxy variables, as the built-in `fetch` does not. */
export const fetchIssuer = (
  url: string,
  { body, ...init }: Omit<RequestInit, 'body'> & { body?: unknown },
): Promise<Response> => fetchOverHttp(url, { ...init, body: body ? String(body) : undefined })

export async function discover({ issuer, clientId, clientSecret }: SsoOptions): Promise<Configuration> {
  const oidc = await import('openid-client')
  const url = new URL(issuer)
  // HTTP Basic is the one way to send a secret that every provider must accept.
  const proof = clientSecret ? oidc.ClientSecretBasic(clientSecret) : oidc.None()
  const options = {
    [oidc.customFetch]: fetchIssuer,
    execute: url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
  }
  return oidc.discovery(url, clientId ?? 'tiller-share-server', undefined, proof, options).catch((error: Error) => {
    throw new Error(
      `The issuer ${issuer} could not be read: ${messageOf(error.cause instanceof Error ? error.cause : error)}`,
    )
  })
}

/** Throws unless the person is admitted, and gives a name for them. */
export function admit({ sub, email, email_verified }: Record<string, unknown>, domains: string[]): string {
  // Some providers leave the mark out, and some give it as text.
  const address = typeof email === 'string' && String(email_verified) !== 'false' ? email : undefined
  const domain = /^[^@]+@([^@]+)$/.exec(address ?? '')?.[1]?.toLowerCase() ?? ''
  if (domains.length > 0 && !domains.includes(domain))
    throw new Refused(403, `This server is for verified e-mail addresses at ${domains.join(', ')}.`)
  return address ?? String(sub)
}
