import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { sendJson } from './mock-model'

/** A streamable HTTP server on loopback, whose one tool gives back its Authorization header. With `oauth` it needs one. */
export async function startHttpServer({ oauth = false } = {}) {
  const state = { sessions: new Set(), tokens: new Set(), grants: [], registrations: 0, calls: 0 }

  function mcp(request, response, { id, method, params }) {
    const { authorization = '', 'mcp-session-id': session } = request.headers
    if (oauth && !state.tokens.has(authorization.slice('Bearer '.length))) return sendJson(response, 401, {})
    const answer = (result, headers) => sendJson(response, 200, { jsonrpc: '2.0', id, result }, headers)
    if (method === 'initialize') {
      const created = randomUUID()
      state.sessions.add(created)
      const serverInfo = { name: 'fixture', version: '1' }
      return answer({ ...params, capabilities: { tools: {} }, serverInfo }, { 'mcp-session-id': created })
    }
    if (!state.sessions.has(session)) return sendJson(response, 404, {})
    if (id === undefined) return response.writeHead(202).end()
    if (method !== 'tools/call') return answer(method === 'ping' ? {} : { tools: [{ name: 'whoami' }] })
    state.calls++
    return answer({ content: [{ type: 'text', text: `You are ${authorization}` }] })
  }

  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin)
    const body = await text(request)
    if (pathname === '/mcp' && request.method === 'POST') return mcp(request, response, JSON.parse(body))
    if (pathname === '/register')
      return sendJson(response, 201, { ...JSON.parse(body), client_id: `c${++state.registrations}` })
    if (pathname === '/authorize') {
      const location = `${searchParams.get('redirect_uri')}?code=code&state=${searchParams.get('state')}`
      return response.writeHead(302, { location }).end()
    }
    if (pathname !== '/token') return sendJson(response, pathname === '/mcp' ? 405 : 404, {})
    const token = randomUUID()
    state.tokens.add(token)
    state.grants.push(new URLSearchParams(body).get('grant_type'))
    return sendJson(response, 200, { access_token: token, refresh_token: randomUUID(), token_type: 'Bearer' })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const origin = `http://127.0.0.1:${server.address().port}`
  return Object.assign(state, { url: `${origin}/mcp` })
}
