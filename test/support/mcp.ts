import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { expect, onTestFinished } from 'vitest'
import { loadConfig } from '../../src/node/config'
import { secretFile } from '../../src/node/secret-file'
import { toLayer } from '../../src/node/settings-file'
import { openHub } from '../../src/wiring'
import { call, startChat, until } from './chat'
import { tempProject } from './files'

const node = (...args) => ({ command: process.execPath, args })
const packaged = (name) => resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`)

/** The entry of a server. mcp-server.mjs lists the options. */
export const fixture = (options = {}) => node(resolve('test/support/mcp-server.mjs'), JSON.stringify(options))
export const realServer = (name, ...args) => node(packaged(name), ...args)

export const search = (query, limit) => call('mcp_tool_search', { query, limit })
export const use = (name, args = {}) => call('mcp_call', { name, arguments: args })

export const pidsIn = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [])
export const untilState = (server, state) => until(() => expect(server.state, server.problem).toBe(state))

/** server-everything over `streamableHttp` or `sse`. */
export async function listening(transport, port = 0) {
  const args = ['--import', resolve('test/support/mcp-loopback.mjs'), packaged('everything'), transport]
  const child = spawn(process.execPath, args, { env: { PORT: String(port) }, stdio: ['ignore', 'pipe', 'ignore'] })
  onTestFinished(() => void child.kill('SIGKILL'))
  const bound = await new Promise((found) =>
    createInterface({ input: child.stdout }).on('line', (line) => line.startsWith('port ') && found(line.slice(5))),
  )
  return {
    port: bound,
    url: `http://127.0.0.1:${bound}/${transport === 'sse' ? 'sse' : 'mcp'}`,
    kill: () => child.kill('SIGKILL') && once(child, 'exit'),
  }
}

/** A hub whose servers have started or failed, unless `wait` is false. `servers` are the user's own. */
export async function startHub({ servers, project = tempProject(), env = {}, wait = true, restricted } = {}) {
  const own = { ...servers }
  const load = () =>
    loadConfig({ env: project.env, root: project.root, user: [toLayer('The test', { mcp: { servers: own } })] })
  let config = await load()
  const hub = openHub({
    env: { ...project.env, ...env },
    secrets: secretFile(project.home),
    config: () => config,
    roots: () => [project.root],
    restricted,
  })
  onTestFinished(() => hub.close())
  async function reload() {
    config = await load()
    await hub.refresh()
    if (wait) await hub.started()
  }
  await reload()
  const states = () => Object.fromEntries(hub.servers.map(({ name, state }) => [name, state]))
  return { hub, project, own, reload, states, config: () => config }
}

export async function startMcpChat({ servers, files, project = tempProject(files), env, wait, ...options }) {
  const started = await startHub({ servers, project, env, wait })
  const chat = await startChat({ project, env, hub: started.hub, ...options })
  return { ...started, ...chat, outcomes: () => chat.of('result').map(({ outcome }) => outcome) }
}

/** Plays calls one step after another, then a plain answer, and gives the chat. */
export async function playMcp(servers, steps, options = {}) {
  const chat = await startMcpChat({ servers, script: [...steps, 'Done.'], ...options })
  expect(await chat.say()).toEqual({ type: 'turn_end', outcome: 'done' })
  return chat
}
