import type { Permissions } from '../../core/policy/host'
import { judgeMcp } from '../../core/policy/mcp'
import type { Turn } from '../../core/thread'
import type { Hub } from './client/hub'
import type { McpTool } from './client/listing'
import { waitAtMost } from './client/waiting'

const PATIENCE_MS = 2000

/** One chat's way to the servers. */
export interface Access {
  hub: Hub
  /** With the rules of the mode, and of the role if the turn is a sub-agent's. */
  permissions(turn: Turn): Permissions
  /** Tools that a search finds join the tool list. */
  isNative(): boolean
}

/** A tool that a rule denies is never mentioned to the model. */
export function visibleTo(access: Access, turn: Turn): (tool: McpTool) => boolean {
  const permissions = access.permissions(turn)
  return ({ name }) => judgeMcp(permissions, name).kind !== 'deny'
}

/** Gives servers that are starting a moment, and goes on without those that need longer. */
export async function waitForServers({ hub }: Access, { emit, signal }: Turn): Promise<void> {
  if (!hub.servers.some(({ state }) => state === 'starting')) return
  emit({ type: 'status', text: 'Waiting for MCP servers to start' })
  await waitAtMost(PATIENCE_MS, hub.started(), signal)
  emit({ type: 'status', text: '' })
}

/** Why there may be more tools than were found. */
export function absentServers({ hub }: Access): string[] {
  const absent = hub.servers.filter(({ isAllowed, state }) => isAllowed && state !== 'running')
  return absent.map(({ name, problem = 'It is still starting.' }) => `The server ${name} is not running. ${problem}`)
}
