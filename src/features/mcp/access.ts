import type { Permissions } from '../../core/policy/host'
import { judgeMcp, nameToJudge } from '../../core/policy/mcp'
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

type Names = Pick<McpTool, 'name' | 'givenName' | 'alias'>

export const ruledName = (permissions: Permissions, { name, givenName, alias }: Names): string =>
  nameToJudge(permissions, name, [givenName, alias])

/** A tool that a rule denies is never mentioned to the model. */
export function visibleTo(access: Access, turn: Turn): (tool: Names) => boolean {
  const permissions = access.permissions(turn)
  return (tool) => judgeMcp(permissions, ruledName(permissions, tool)).kind !== 'deny'
}

/** A server that has listed nothing yet counts, unless a rule denies whatever it may list. */
export function mayHaveTools(access: Access, turn: Turn): boolean {
  const isVisible = visibleTo(access, turn)
  return access.hub.servers.some(({ isAllowed, tools, name, definition }) => {
    const any = { name: `${name}__*`, alias: `${name}__*`, givenName: `${definition.givenName}__*` }
    return isAllowed && (tools.length > 0 ? tools : [any]).some(isVisible)
  })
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
