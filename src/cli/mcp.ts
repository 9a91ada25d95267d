/** `tiller mcp`: the state of each server, and what one needs from the user before it can run. */
import { oneLine, plural } from '../core/text'
import type { Hub, Input, Server } from '../features/mcp'
import type { Local } from '../wiring/local'
import { whyNotRunning } from '../wiring/trouble'
import { browserHere, type ReadLine, withHiddenInput } from './input'
import { type Flags, UsageError } from './options'
import { printAside, printJson, printOut } from './print'

/** Exits with 1 if a server that is meant to run does not. */
export async function mcpCommand([verb, name, ...extra]: string[], { hub }: Local, { json }: Flags): Promise<number> {
  if (verb && (verb !== 'login' || !name || extra.length > 0))
    throw new UsageError('Use "tiller mcp" or "tiller mcp login NAME".')
  await hub.refresh()
  const servers = name ? [await withHiddenInput((readLine) => login(hub, name, readLine))] : hub.servers
  await Promise.all(servers.map((server) => server.started))
  for (const problem of hub.problems) printAside(problem)
  if (servers.length === 0) printAside('No MCP server is configured.')
  for (const server of servers) {
    const { state, problem, tools } = server
    if (json) printJson({ name: server.name, state, problem, tools: tools.map(({ ownName }) => ownName) })
    else printOut(`${describe(server)}\n`)
  }
  return hub.problems.length === 0 && servers.every(({ state }) => state === 'running' || state === 'disabled') ? 0 : 1
}

function describe(server: Server): string {
  const { name, state, tools } = server
  return `${name}: ${state === 'running' ? `running, with ${plural(tools.length, 'tool')}` : (whyNotRunning(server) ?? state)}`
}

async function login(hub: Hub, name: string, readLine: ReadLine): Promise<Server> {
  const server = hub.find(name)
  if (!server) throw new UsageError(`There is no MCP server "${name}". "tiller mcp" lists those there are.`)
  if (!server.isAllowed) return server
  const { definition } = server
  if (definition.inputs.length > 0) {
    await hub.vault.storeInputs(definition, await askFor(definition.inputs, readLine))
    server.start()
  }
  await server.started
  // One that is running may still want a sign-in for some of its tools.
  if (server.state === 'needsSignIn' || (definition.entry.url && definition.inputs.length === 0))
    await server.signIn(browserHere(readLine))
  return server
}

async function askFor(inputs: Input[], readLine: ReadLine): Promise<Record<string, string>> {
  const values: Record<string, string> = {}
  for (const { id, description, options, default: fallback } of inputs) {
    printAside(oneLine(`${description ?? id}${options ? ` (${options.join(', ')})` : ''}:`, 300))
    const value = await readLine()
    if (value === undefined) throw new Error(`No value was given for "${id}".`)
    values[id] = value || (fallback ?? '')
  }
  return values
}
