/** What the user should know of settings and MCP servers that are not in force. */
import type { Hub, Server } from '../features/mcp'
import type { Config } from '../node/config'

const UNTIL_TRUSTED = 'until you approve it: read it, then run "tiller trust" in that folder.'

export const notInForce = ({ source }: { source: string }): string => `${source} is not in force ${UNTIL_TRUSTED}`

export const settingsTrouble = ({ warnings, unapproved }: Config): string[] => [
  ...warnings,
  ...unapproved.map(notInForce),
]

export function whyNotRunning({ name, state, problem, definition }: Server): string | undefined {
  if (state === 'unapproved') return `It comes from ${definition.source}, and does not start ${UNTIL_TRUSTED}`
  return state === 'needsSignIn' || state === 'needsInput' ? `${problem} Run "tiller mcp login ${name}".` : problem
}

export function serverTrouble({ problems, servers }: Hub): string[] {
  const troubled = servers.filter(whyNotRunning)
  return [...problems, ...troubled.map((server) => `MCP server ${server.name}: ${whyNotRunning(server)}`)]
}

/** Says once what keeps a server's tools from a chat. */
export function reportTrouble(hub: Hub, warn: (line: string) => void): void {
  const told = new Set<string>()
  hub.on('change', () => {
    for (const line of serverTrouble(hub)) {
      if (!told.has(line)) warn(line)
      told.add(line)
    }
  })
}
