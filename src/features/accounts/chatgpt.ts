/** Sign in with ChatGPT, as https://developers.openai.com/siwc describes it for open-source clients. */
import { randomUUID } from 'node:crypto'
import type { Browser } from '../../node/redirect'
import { authorize } from './authorize'
import { discover, loadClient, resourceOf, toGrant } from './issuer'
import type { Grant, Keyring } from './keyring'

export const CHATGPT = { issuer: 'https://auth.openai.com', baseUrl: 'https://api.openai.com/v1' }

/** Stands for a client that is yet to be registered. The answer names the real one. */
const NEW_CLIENT = 'dynamic_agent_client'
const PLAN_SCOPE = 'chatgpt.tokens.use.direct'
const SCOPE = `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`

export async function signInWithChatGpt(
  { issuer, baseUrl: resource }: typeof CHATGPT,
  keyring: Keyring,
  browser: Browser,
): Promise<Grant> {
  const { authorizationCodeGrant, buildAuthorizationUrl, enableNonRepudiationChecks } = await loadClient()
  const known = await keyring.client(issuer)
  const entrance = await discover({ issuer, clientId: known ?? NEW_CLIENT }, browser.signal)
  const nonce = randomUUID()
  const agent = { ext_agent_host_id: await keyring.host(), ...(!known && { agent_name_hint: 'Tiller' }) }
  // A client belongs to one account. If the user gives up, perhaps wanting another, the next attempt registers anew.
  await keyring.setClient(issuer, undefined)
  const { answer, state, verifier } = await authorize(browser, '/auth/callback', (request) =>
    buildAuthorizationUrl(entrance, { ...request, ...agent, scope: SCOPE, resource, nonce }),
  )
  const clientId = known ?? answer.searchParams.get('client_id')
  if (!clientId || clientId === NEW_CLIENT) throw new Error('ChatGPT did not register Tiller. Try again.')
  await keyring.setClient(issuer, clientId)

  const from = { issuer, clientId, resource }
  const config = await discover(from, browser.signal)
  enableNonRepudiationChecks(config)
  const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce }
  const tokens = await authorizationCodeGrant(config, answer, checks, resourceOf(from))
  if (!tokens.scope?.split(' ').includes(PLAN_SCOPE))
    throw new Error('This ChatGPT account did not let Tiller use its plan. That takes Plus or Pro, and your consent.')
  return toGrant(tokens, { kind: 'chatgpt', from })
}
