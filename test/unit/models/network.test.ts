import { execFile } from 'node:child_process'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import https from 'node:https'
import { connect as connectTcp } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { promisify } from 'node:util'
import { build } from 'esbuild'
import { generate } from 'selfsigned'
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { proxyFor } from '../../../src/core/http/proxy'
import { chunk, startStream } from '../../support/mock-model'
import { connect, listen, STOP, setup, stoppedServer } from './harness'

/** A name that only the tests' proxies know. */
const HOST = 'model.test'
const altNames = [
  { type: 2, value: HOST },
  { type: 7, ip: '127.0.0.1' },
]
const { cert, private: key } = await generate([{ name: 'commonName', value: HOST }], {
  keyType: 'ec',
  algorithm: 'sha256',
  extensions: [{ name: 'subjectAltName', altNames }],
})

const sayHi = (request, response) =>
  request.resume().on('end', () => startStream(response).end(chunk({ content: 'Hi' }) + STOP))
const startTlsModel = () => listen(https.createServer({ cert, key }, sayHi))

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined)
  return vi.unstubAllEnvs
})

async function headersSent(options = {}) {
  let headers: Record<string, string>
  const step = (_body, _response, request) => {
    headers = request.headers
    return 'Hi'
  }
  await (await setup([step], options)).ask()
  return headers
}

test('sends the key as a bearer token, without the white space of a paste', async () => {
  expect((await headersSent({ apiKey: ' sk-mine\n' })).authorization).toBe('Bearer sk-mine')
})

test("takes nothing from the openai package's variables", async () => {
  for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'leaked')
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Team: leaked')
  vi.stubEnv('OPENAI_BASE_URL', await stoppedServer())
  vi.stubEnv('OPENAI_LOG', 'debug')
  const debug = vi.spyOn(console, 'debug')
  onTestFinished(() => debug.mockRestore())
  const headers = await headersSent()
  expect(JSON.stringify(headers)).not.toContain('leaked')
  expect(headers).not.toHaveProperty('authorization')
  expect(debug).not.toHaveBeenCalled()
})

test('keeps one connection for step after step', async () => {
  const sockets = new Set()
  const step = (_body, response) => {
    sockets.add(response.socket)
    return 'Hi'
  }
  const { ask } = await setup([step, step, step])
  for (let count = 0; count < 3; count++) await ask()
  expect(sockets.size).toBe(1)
})

test('quietly opens another connection when a kept one turns out to be closed', async () => {
  const { ask, seen } = await setup(['One', (_body, response) => void response.destroy(), 'Two'])
  expect([(await ask()).text, (await ask()).text]).toEqual(['One', 'Two'])
  expect(seen('retry')).toEqual([])
})

test('goes through HTTP_PROXY, with its credentials', async () => {
  const seen = []
  const proxy = createServer((request, response) => {
    seen.push([request.url, request.headers['proxy-authorization']])
    sayHi(request, response)
  })
  vi.stubEnv('HTTP_PROXY', `http://me:pw@127.0.0.1:${await listen(proxy)}`)
  expect((await connect({ baseUrl: `http://${HOST}/v1` }).ask()).text).toBe('Hi')
  expect(seen).toEqual([[`http://${HOST}/v1/chat/completions`, `Basic ${btoa('me:pw')}`]])
})

test('goes round the proxy for NO_PROXY hosts and for this machine', async () => {
  const proxy = await stoppedServer()
  vi.stubEnv('HTTP_PROXY', proxy)
  vi.stubEnv('NO_PROXY', '.inside.test')
  expect([proxyFor('http://llm.inside.test/v1'), proxyFor(`http://${HOST}/v1`)]).toEqual([undefined, proxy])
  expect((await (await setup(['Hi'])).ask()).text).toBe('Hi')
})

test('names a proxy that is down, and the cause, but not its password', async () => {
  const { host } = new URL(await stoppedServer())
  vi.stubEnv('HTTPS_PROXY', `http://me:pw@${host}`)
  await expect(connect({ baseUrl: `https://${HOST}/v1` }).ask()).rejects.toMatchObject({
    kind: 'unreachable',
    message: `The connection to ${HOST} through the proxy ${host} failed: connect ECONNREFUSED ${host}.`,
  })
})

test('blames the proxy, not the key, when the proxy wants a password', async () => {
  const proxy = createServer().on('connect', (_request, socket) => socket.end('HTTP/1.1 407 Who are you\r\n\r\n'))
  vi.stubEnv('HTTPS_PROXY', `http://127.0.0.1:${await listen(proxy)}`)
  await expect(connect({ baseUrl: `https://${HOST}/v1` }).ask()).rejects.toMatchObject({
    kind: 'unreachable',
    message: expect.stringContaining('The proxy wants a user name and password'),
  })
})

test('can be cancelled while a proxy holds up the tunnel', async () => {
  const stop = new AbortController()
  const proxy = createServer().on('connect', (_request, socket) => {
    onTestFinished(() => void socket.destroy())
    stop.abort('stopped')
  })
  vi.stubEnv('HTTPS_PROXY', `http://127.0.0.1:${await listen(proxy)}`)
  await expect(connect({ baseUrl: `https://${HOST}/v1` }).ask(undefined, { signal: stop.signal })).rejects.toBe(
    'stopped',
  )
})

test('fails at once on an untrusted certificate, with the cause and the remedy', async () => {
  const { ask, events } = connect({ baseUrl: `https://127.0.0.1:${await startTlsModel()}/v1` })
  await expect(ask()).rejects.toThrow(/self.signed certificate.*NODE_EXTRA_CA_CERTS/)
  expect(events).toEqual([])
})

test("leaves the agent to its host, so that VS Code's proxy settings and certificates apply", async () => {
  const original = https.globalAgent
  https.globalAgent = new https.Agent({ ca: cert })
  onTestFinished(() => void Object.assign(https, { globalAgent: original }))
  expect((await connect({ baseUrl: `https://127.0.0.1:${await startTlsModel()}/v1` }).ask()).text).toBe('Hi')
})

test('a process tunnels through HTTPS_PROXY, trusts NODE_EXTRA_CA_CERTS, and then exits by itself', async () => {
  const modelPort = await startTlsModel()
  const tunnels = []
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    pipeline(socket, connectTcp(modelPort, '127.0.0.1'), socket, () => socket.destroy())
  })
  const folder = await mkdtemp(join(tmpdir(), 'tiller-network-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  const [program, authority] = [join(folder, 'ask.cjs'), join(folder, 'ca.pem')]
  const contents = `
    import { createModel } from '../../../src/models/model'
    createModel({ model: 'm', baseUrl: 'https://${HOST}/v1', timeoutMs: 600000 })
      .complete({ system: '', tools: [], messages: [], cacheKey: '' }, new AbortController().signal, () => {})
      .then((reply) => process.stdout.write(reply.text))`
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: 'node',
    outfile: program,
  })
  await writeFile(authority, cert)

  const env = { HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}`, NODE_EXTRA_CA_CERTS: authority }
  expect((await promisify(execFile)(process.execPath, [program], { env })).stdout).toBe('Hi')
  expect(tunnels).toEqual([`${HOST}:443`])
})

test("falls back on the system's authorities, and goes on using them", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'tiller-network-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  await writeFile(join(folder, 'roots.pem'), cert)
  vi.stubEnv('SSL_CERT_FILE', join(folder, 'roots.pem'))
  const { ask } = connect({ baseUrl: `https://127.0.0.1:${await startTlsModel()}/v1` })
  expect((await ask()).text).toBe('Hi')
  await rm(join(folder, 'roots.pem'))
  expect((await ask()).text).toBe('Hi')
})
