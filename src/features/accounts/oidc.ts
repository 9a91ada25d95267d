/** Signing in at any OpenID provider. */
import { randomUUID } from 'node:crypto'
import { DEFAULT_SCOPE, type Issuer } from '../../core/settings/sign-in'
import { oneLine } from '../../core/text'
import type { Browser } from '../../node/redirect'
import { authorize } from './authorize'
import { discover, loadClient, resourceOf, secure, toGrant } from './issuer'
import type { Grant } from './keyring'

export interface Person extends Browser {
  /** Shows the code to enter at `page`, which may be opened on any device. */
  showCode(code: string, page: URL): void
}

export async function signInByBrowser(from: Issuer, browser: Browser): Promise<Grant> {
  const { authorizationCodeGrant, buildAuthorizationUrl } = await loadClient()
  const config = await discover(from, browser.signal)
  const { scope = DEFAULT_SCOPE } = from
  const scopes = scope.split(' ')
  const nonce = scopes.includes('openid') ? randomUUID() : undefined
  // The standard grants offline access only with this prompt. Entra ID needs none, and would ask for an administrator.
  const needsConsent = scopes.includes('offline_access') && new URL(from.issuer).host !== 'login.microsoftonline.com'
  const asked = { scope, ...resourceOf(from), ...(nonce && { nonce }), ...(needsConsent && { prompt: 'consent' }) }
  const { answer, state, verifier } = await authorize(browser, '/callback', (request) =>
    buildAuthorizationUrl(config, { ...request, ...asked }),
  )
  const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce }
  return toGrant(await authorizationCodeGrant(config, answer, checks, resourceOf(from)), { kind: 'oidc', from })
}

export async function signInByCode(from: Issuer, { showCode, open, signal }: Person): Promise<Grant> {
  const { initiateDeviceAuthorization, pollDeviceAuthorizationGrant } = await loadClient()
  const config = await discover(from, signal)
  if (!config.serverMetadata().device_authorization_endpoint)
    throw new Error(`${from.issuer} offers no sign-in with a code. Use the browser.`)
  const device = await initiateDeviceAuthorization(config, { scope: from.scope ?? DEFAULT_SCOPE, ...resourceOf(from) })
  showCode(oneLine(device.user_code, 40), secure(device.verification_uri))
  await open(secure(device.verification_uri_complete ?? device.verification_uri))
  const tokens = await pollDeviceAuthorizationGrant(config, device, resourceOf(from), { signal })
  return toGrant(tokens, { kind: 'oidc', from })
}
