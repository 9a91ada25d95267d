/**
 * What the user should know of their configuration. Approving a project is not a permission request,
 * because clients can be set to grant those unseen.
 */
import type { Config } from '../node/config'
import type { Local } from '../wiring/local'

const UNTIL_TRUSTED = 'until you approve it: read it, then run "tiller trust" in that folder.'

export const awaitingApproval = ({ unapproved }: Config): string[] =>
  unapproved.map(({ source }) => `${source} is not in force ${UNTIL_TRUSTED}`)

export function troubleOf({ config, hub }: Local): string[] {
  const servers = hub.servers.flatMap(({ name, state, problem, definition }) => {
    if (state === 'unapproved') return `The MCP server ${name} of ${definition.source} does not start ${UNTIL_TRUSTED}`
    return problem ? `MCP server ${name}: ${problem}` : []
  })
  return [...config.warnings, ...awaitingApproval(config), ...hub.problems, ...servers]
}
