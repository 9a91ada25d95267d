import { forbids } from '../managed'
import type { Verdict } from '../permissions'
import type { Rule } from '../settings'
import type { Permissions } from './host'
import { decidingRule, fixedVerdict, matchesText } from './rules'
import { ALLOW, ask, deny } from './verdicts'

/** `rules` are those in the skill's own header. The stricter of them and the user's wins. */
export function judgeSkill(permissions: Permissions, { name, rules }: { name: string; rules: Rule[] }): Verdict {
  const narrowed = { ...permissions, roles: [...(permissions.roles ?? []), rules] }
  const rule = decidingRule(narrowed, 'skill', ({ pattern }) => matchesText(pattern.toLowerCase(), name))
  const fixed = fixedVerdict(rule, `the skill "${name}"`)
  if (fixed) return fixed
  if (rule?.action === 'deny') return deny(`A rule denies the skill "${name}".`)
  if (rule?.action !== 'ask' || permissions.level === 'allowAll') return ALLOW
  return ask(`A rule asks before the skill "${name}" is loaded.`, { kind: 'skill', pattern: name })
}

/** A harness is loaded like a skill, and has a list of its own in the organisation's policy. */
export function judgeHarness(permissions: Permissions, name: string): Verdict {
  const why = forbids(permissions.managed, 'harnesses', name)
  return why ? deny(why) : judgeSkill(permissions, { name, rules: [] })
}
