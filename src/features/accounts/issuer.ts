/** Talking to an OpenID provider. openid-client speaks the protocol. */
import type { Configuration, CustomFetch, TokenEndpointResponse, TokenEndpointResponseHelpers } from 'openid-client'
import { fetchOverHttp } from '../../core/http/fetch'
import { isLoopback } from '../../core/http/loopback'
import type { Issuer } from '../../core/settings/sign-in'
import { messageOf, oneLine } from '../../core/text'
import type { Grant } from './keyring'

export type Tokens = TokenEndpointResponse & TokenEndpointResponseHelpers

export const loadClient = (): Promise<typeof import('openid-client')> => import('openid-client')

export function secure(address: string): URL {
  const url = new URL(address)
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(address))) return url
  throw new Error(
    `${oneLine(address, 200)} is not safe to sign in at. Only this machine's own addresses may lack https.`,
  )
}

export async function discover({ issuer, clientId }: Issuer, cancelled?: AbortSignal): Promise<Configuration> {
  const { allowInsecureRequests, customFetch, discovery, None } = await loadClient()
  const send: CustomFetch = async (url, { body, signal, ...init }) =>
    fetchOverHttp(secure(url), {
      ...init,
      body: body?.toString(),
      signal: AbortSignal.any([signal, cancelled].filter((each) => each !== undefined)),
    })
  const url = secure(issuer)
  const execute = url.protocol === 'http:' ? [allowInsecureRequests] : []
  return discovery(url, clientId, undefined, None(), { [customFetch]: send, execute })
}

/** Goes in every request for a token. Without it, a provider may issue one that is good only for itself. */
export const resourceOf = ({ resource }: Issuer): Record<string, string> => (resource ? { resource } : {})

export function toGrant(tokens: Tokens, earlier: Omit<Grant, 'accessToken'>): Grant {
  const claims = tokens.claims()
  const user = claims?.email ?? claims?.preferred_username ?? claims?.sub
  return {
    ...earlier,
    user: earlier.user ?? (typeof user === 'string' ? oneLine(user, 100) : undefined),
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token ?? earlier.refreshToken,
    expiresAt: tokens.expires_in === undefined ? undefined : Date.now() + tokens.expires_in * 1000,
  }
}

/** Says whether the provider has a way to. */
export async function revoke({ from, refreshToken, accessToken }: Grant): Promise<boolean> {
  const config = await discover(from)
  if (!config.serverMetadata().revocation_endpoint) return false
  const hint = { token_type_hint: refreshToken ? 'refresh_token' : 'access_token' }
  await (await loadClient()).tokenRevocation(config, refreshToken ?? accessToken, hint)
  return true
}

/** The provider has answered no, as opposed to being out of reach or out of order. */
export function isRefusal(error: unknown): boolean {
  const { status, cause } = Object(error)
  return [400, 401].includes(status ?? cause?.status)
}

/** The library's own messages are general. The provider's words, or the cause, say more. */
export function reasonOf(error: unknown): string {
  const { error: code, error_description: description, cause } = Object(error)
  if (typeof code === 'string') return oneLine([code, description].filter(Boolean).join(', '), 300)
  if (cause instanceof Response) return `it answered with status ${cause.status}`
  return cause instanceof Error ? reasonOf(cause) : oneLine(messageOf(error) || String(Object(error).code), 300)
}
