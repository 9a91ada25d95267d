/** Signs readers in through the browser. All that is known of one is in a signed cookie. */
import { randomBytes } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import type { JWTPayload } from 'jose'
import type { Configuration } from 'openid-client'
import { messageOf } from '../core/text'
import { admit } from './issuer'
import { Refused } from './refused'

export const CALLBACK = '/auth/callback'

const READER = 'tiller-reader'
const READER_SECONDS = 8 * 3600
const LOGIN_SECONDS = 600

export interface Viewers {
  isSignedIn(request: IncomingMessage): Promise<boolean>
  /** Each sets a cookie, and gives the address to send the browser to. */
  startLogin(id: string, response: ServerResponse): Promise<string>
  finishLogin(query: URLSearchParams, request: IncomingMessage, response: ServerResponse): Promise<string>
}

export async function viewersOf(provider: Configuration, domains: string[], url: () => string): Promise<Viewers> {
  const [jose, oidc] = await Promise.all([import('jose'), import('openid-client')])
  // Never stored, so a restart signs everyone out.
  const key = randomBytes(32)

  function setCookie(response: ServerResponse, name: string, value: string, seconds: number): void {
    const secure = url().startsWith('https:') ? '; Secure' : ''
    const path = new URL(url()).pathname
    response.appendHeader(
      'set-cookie',
      `${name}=${value}; Max-Age=${seconds}; Path=${path}; HttpOnly; SameSite=Lax${secure}`,
    )
  }

  /** The name is signed too, so that one cookie cannot pass for another. */
  async function seal(response: ServerResponse, name: string, claims: JWTPayload, seconds: number): Promise<void> {
    const jwt = new jose.SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).setAudience(name)
    setCookie(response, name, await jwt.setExpirationTime(`${seconds}s`).sign(key), seconds)
  }

  async function unseal({ headers }: IncomingMessage, name: string): Promise<JWTPayload | undefined> {
    const cookie = headers.cookie?.split(/; */).find((each) => each.startsWith(`${name}=`)) ?? ''
    const verified = jose.jwtVerify(cookie.slice(name.length + 1), key, { audience: name, algorithms: ['HS256'] })
    return (await verified.catch(() => undefined))?.payload
  }

  async function claimsOf(query: URLSearchParams, state: string, verifier: string): Promise<Record<string, unknown>> {
    const checks = { pkceCodeVerifier: verifier, expectedState: state, idTokenExpected: true }
    const tokens = await oidc.authorizationCodeGrant(provider, new URL(`${url()}${CALLBACK}?${query}`), checks)
    const claims: Record<string, unknown> = tokens.claims() ?? {}
    if (claims.email || domains.length === 0) return claims
    return oidc.fetchUserInfo(provider, tokens.access_token, String(claims.sub))
  }

  return {
    isSignedIn: async (request) => (await unseal(request, READER)) !== undefined,

    async startLogin(id, response): Promise<string> {
      const [state, verifier] = [oidc.randomState(), oidc.randomPKCECodeVerifier()]
      // One for each sign-in, since several links may be opened at once.
      await seal(response, `tiller-login-${state}`, { id, verifier }, LOGIN_SECONDS)
      return oidc.buildAuthorizationUrl(provider, {
        redirect_uri: url() + CALLBACK,
        scope: 'openid email',
        state,
        code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
        code_challenge_method: 'S256',
      }).href
    },

    async finishLogin(query, request, response): Promise<string> {
      const state = query.get('state') ?? ''
      const login = await unseal(request, `tiller-login-${state}`)
      if (!login) throw new Refused(400, 'This sign-in has expired, or began in another browser. Open the link again.')
      setCookie(response, `tiller-login-${state}`, '', 0)
      const claims = await claimsOf(query, state, String(login.verifier)).catch((error: { error?: string }) => {
        throw new Refused(403, `The sign-in failed: ${error.error ?? messageOf(error)}.`)
      })
      await seal(response, READER, { sub: admit(claims, domains) }, READER_SECONDS)
      return `${url()}/s/${login.id}`
    },
  }
}
