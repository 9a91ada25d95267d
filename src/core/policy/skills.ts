import type { Verdict } from '../permissions'
import type { Rule } from '../settings'
import type { Permissions } from './host'
import { decidingRule, matchesText } from './rules'
import { ALLOW, ask, deny } from './verdicts'

/** `rules` are those in the skill's own header. The stricter of them and the user's wins. */
export function judgeSkill(permissions: Permissions, { name, rules }: { name: string; rules: Rule[] }): Verdict {
  const narrowed = { ...permissions, roles: [...(permissions.roles ?? []), rules] }
  const rule = decidingRule(narrowed, 'skill', ({ pattern }) => matchesText(pattern.toLowerCase(), name))
  if (rule?.action === 'deny') return deny(`A rule denies the skill "${name}".`)
  if (rule?.action !== 'ask' || permissions.level === 'allowAll') return ALLOW
  return ask(`A rule asks before the skill "${name}" is loaded.`, { kind: 'skill', pattern: name })
}
