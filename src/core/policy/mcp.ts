import type { Verdict } from '../permissions'
import type { Permissions } from './host'
import { decidingRule, matchesText } from './rules'
import { ALLOW, ask, deny } from './verdicts'

/** `name` is `SERVER__TOOL`. A server's word that a tool only reads is not enough to call it unasked. */
export function judgeMcp(permissions: Permissions, name: string): Verdict {
  const rule = decidingRule(permissions, 'mcp', ({ pattern }) => matchesText(pattern, name))
  if (rule?.action === 'deny') return deny(`A rule denies the MCP tool "${name}".`)
  if (rule?.action === 'allow' || permissions.level === 'allowAll') return ALLOW
  return ask('It is a tool of an MCP server, which acts with its own rights.', { kind: 'mcp', pattern: name })
}
