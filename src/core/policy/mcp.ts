import type { Verdict } from '../permissions'
import type { Rule } from '../settings'
import type { Permissions } from './host'
import { decidingRule, fixedVerdict, matchesText } from './rules'
import { ALLOW, ask, deny } from './verdicts'

/**
 * Tiller rewrites some names, and a rule that asks or denies must hold under the `others` that the user knows too.
 * Gives the one that the deciding rule is written for.
 */
export function nameToJudge(permissions: Permissions, name: string, others: string[]): string {
  // As in a pattern, any run of white space counts as one space.
  const names = [name, ...others.map((other) => other.trim().replace(/\s+/g, ' '))]
  const matched = ({ pattern, action }: Rule): string | undefined =>
    (action === 'allow' ? [name] : names).find((each) => matchesText(pattern, each))
  const rule = decidingRule(permissions, 'mcp', (each) => matched(each) !== undefined)
  return (rule && matched(rule)) ?? name
}

/** `name` is `SERVER__TOOL`. A server's word that a tool only reads is not enough to call it unasked. */
export function judgeMcp(permissions: Permissions, name: string): Verdict {
  const rule = decidingRule(permissions, 'mcp', ({ pattern }) => matchesText(pattern, name))
  const fixed = fixedVerdict(rule, `the MCP tool "${name}"`)
  if (fixed) return fixed
  if (rule?.action === 'deny') return deny(`A rule denies the MCP tool "${name}".`)
  if (rule?.action === 'allow' || permissions.level === 'allowAll') return ALLOW
  return ask('It is a tool of an MCP server, which acts with its own rights.', { kind: 'mcp', pattern: name })
}
