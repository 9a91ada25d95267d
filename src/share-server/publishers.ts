import type { Configuration } from 'openid-client'
import { messageOf } from '../core/text'
import { admit, fetchIssuer } from './issuer'
import type { SsoOptions } from './options'
import { Refused } from './refused'

/** Names whoever an Authorization header proves, or throws. */
export type PublisherCheck = (authorization?: string) => Promise<string>

export async function publisherCheck(provider: Configuration, sso: SsoOptions): Promise<PublisherCheck> {
  const jose = await import('jose')
  const { issuer, jwks_uri } = provider.serverMetadata()
  if (!jwks_uri) throw new Error(`The issuer ${issuer} publishes no keys, so its tokens cannot be checked.`)
  const keys = jose.createRemoteJWKSet(new URL(jwks_uri), { [jose.customFetch]: fetchIssuer })
  const expected = { issuer, audience: sso.audience, requiredClaims: ['sub', 'exp'], clockTolerance: 30 }

  return async (authorization = '') => {
    const [, token] = /^Bearer +(\S+)$/i.exec(authorization) ?? []
    if (!token) throw new Refused(401, 'Sign in to publish.')
    const { payload } = await jose.jwtVerify(token, keys, expected).catch((error: unknown) => {
      throw new Refused(401, `The sign-in was not accepted: ${messageOf(error)}.`)
    })
    return admit(payload, sso.domains)
  }
}
