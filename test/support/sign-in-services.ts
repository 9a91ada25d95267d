/** Loopback stand-ins for OpenRouter's and ChatGPT's sign-ins, written from their docs. Each user consents at once. */
import { hash, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { exportJWK, generateKeyPair, SignJWT } from 'jose'
import { onTestFinished } from 'vitest'
import { sendJson } from './mock-model'

const keys = await generateKeyPair('RS256')

export async function startServices() {
  const state = { visits: [], posts: [], signingKey: keys.privateKey, scope: undefined }
  const proves = (verifier = '') => hash('sha256', verifier, 'base64url') === state.visits.at(-1).code_challenge

  function consent(response, visit, redirect, more) {
    state.visits.push(visit)
    const location = new URL(redirect)
    for (const [name, value] of Object.entries({ code: 'the-code', ...more })) location.searchParams.set(name, value)
    response.writeHead(302, { location: location.href }).end()
  }

  async function tokens({ client_id }) {
    const { nonce, scope } = state.visits.at(-1)
    const id_token = await new SignJWT({ iss: origin, aud: client_id, sub: 'user-1', email: 'ada@example.com', nonce })
      .setProtectedHeader({ alg: 'RS256' })
      .setIssuedAt()
      .setExpirationTime('1h')
      .sign(state.signingKey)
    const issued = { access_token: randomUUID(), refresh_token: randomUUID(), id_token }
    return { ...issued, token_type: 'Bearer', expires_in: 3600, scope: state.scope ?? scope }
  }

  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin)
    const query = Object.fromEntries(searchParams)
    const sent = await text(request)
    const body = sent.startsWith('{') ? JSON.parse(sent) : Object.fromEntries(new URLSearchParams(sent))
    if (sent) state.posts.push(body)
    switch (pathname) {
      case '/auth':
        return consent(response, query, query.callback_url)
      case '/api/v1/auth/keys':
        return proves(body.code_verifier) && body.code === 'the-code'
          ? sendJson(response, 200, { key: 'sk-or-made-up', user_id: null })
          : sendJson(response, 403, { error: { code: 403, message: 'Invalid code or code_verifier' } })
      case '/.well-known/openid-configuration':
        return sendJson(response, 200, {
          issuer: origin,
          authorization_endpoint: `${origin}/api/accounts/authorize`,
          token_endpoint: `${origin}/api/accounts/oauth/token`,
          revocation_endpoint: `${origin}/api/accounts/oauth/revoke`,
          jwks_uri: `${origin}/.well-known/jwks.json`,
        })
      case '/.well-known/jwks.json':
        return sendJson(response, 200, { keys: [await exportJWK(keys.publicKey)] })
      case '/api/accounts/authorize': {
        const registered = query.client_id === 'dynamic_agent_client' && { client_id: `oaiapp_${state.visits.length}` }
        return consent(response, query, query.redirect_uri, { state: query.state, ...registered })
      }
      case '/api/accounts/oauth/token':
        return body.refresh_token || proves(body.code_verifier)
          ? sendJson(response, 200, await tokens(body))
          : sendJson(response, 400, { error: 'invalid_grant' })
      default:
        return response.writeHead(pathname === '/api/accounts/oauth/revoke' ? 200 : 404).end()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const origin = `http://127.0.0.1:${server.address().port}`
  const services = { chatgpt: { issuer: origin, baseUrl: `${origin}/v1` }, openrouter: { baseUrl: `${origin}/api/v1` } }
  return Object.assign(state, { services })
}
