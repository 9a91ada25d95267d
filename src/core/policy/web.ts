import { domainToUnicode } from 'node:url'
import type { WebHost } from '../../protocol/entries'
import type { Verdict } from '../permissions'
import type { Rule } from '../settings'
import type { Permissions } from './host'
import { decidingRule, fixedVerdict, matchesText } from './rules'
import { ALLOW, ask, deny } from './verdicts'

const REASONS: Record<WebHost['reach'], string> = {
  public: 'is new to this chat, and will see the whole address.',
  private: 'is a private address: on this machine or its network, not the public web.',
  unknown: 'may be a private address: a proxy picks it, so Tiller cannot check.',
  chosen: 'is the search back end, and will see the query.',
}

export function judgeWeb(permissions: Permissions, { host, reach }: WebHost, isRestricted: boolean): Verdict {
  const name = host.replace(/:\d+$/, '')
  const spellings = [host, name, domainToUnicode(name)]
  const matches = ({ pattern }: Rule): boolean => spellings.some((each) => matchesText(pattern.toLowerCase(), each))
  const rule = decidingRule(permissions, 'web', matches)
  const fixed = fixedVerdict(rule, `the host ${host}`)
  if (fixed) return fixed
  if (rule?.action === 'deny') return deny(`A rule denies the host ${host}.`)

  const reason = `${host} ${REASONS[reach]}`
  if (isRestricted) return ask(`${reason} The workspace is in Restricted Mode.`)
  const question = ask(reason, { kind: 'web', pattern: host })
  if (reach === 'private' || reach === 'unknown') {
    // A page can talk the model into any address, so no wildcard and no level opens the user's own network.
    const counts = (each: Rule): boolean => matches(each) && !(each.action === 'allow' && each.pattern.includes('*'))
    return decidingRule(permissions, 'web', counts)?.action === 'allow' ? ALLOW : question
  }
  const action = rule?.action ?? (reach === 'chosen' ? 'allow' : 'ask')
  return action === 'allow' || permissions.level === 'allowAll' ? ALLOW : question
}
