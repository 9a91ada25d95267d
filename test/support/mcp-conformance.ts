// The client that the conformance kit runs: Tiller's hub, and a user who signs in when asked and calls every tool.
import { Hub } from '../../src/features/mcp/client/hub'

const MAX_SIGN_INS = 3

const { client_id: clientId, client_secret: clientSecret } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}')
const entries = { kit: { url: process.argv.at(-1), oauth: { clientId, clientSecret } } }
const config = {
  root: '.',
  servers: { own: [{ source: 'The kit', entries }], project: [], approved: [], disabled: [] },
}
const stored = new Map()
const secrets = { get: async (key) => stored.get(key), store: async (key, value) => void stored.set(key, value) }
const hub = new Hub({ env: () => ({}), secrets, config: () => config, roots: () => [] })
const { signal } = new AbortController()

async function callAll(server) {
  await server.started
  if (server.state !== 'running') throw new Error(server.problem)
  for (const { ownName: name } of server.tools)
    await server.request(signal, (client, options) => client.callTool({ name, arguments: { a: 2, b: 3 } }, options))
}

async function main() {
  await hub.refresh()
  const [server] = hub.servers
  for (let signIns = 0; ; signIns++) {
    try {
      return await callAll(server)
    } catch (error) {
      await new Promise(setImmediate)
      if (server.state !== 'needsSignIn' || signIns === MAX_SIGN_INS) throw error
      await server.signIn({ open: fetch, signal })
    }
  }
}

void main().finally(() => hub.close())
