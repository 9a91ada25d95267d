import type { Grant } from '../../protocol/entries'
import type { Verdict } from '../permissions'

export const ALLOW: Verdict = { kind: 'allow' }

export const ask = (reason: string, grant?: Grant): Verdict => ({ kind: 'ask', reason, grants: grant && [grant] })

export const deny = (reason: string): Verdict => ({ kind: 'deny', reason })

const MAX_GRANTS = 8

/** The strictest, and among equals the first. Grants are proposed only if together they would settle every question. */
export function strictest(verdicts: readonly Verdict[]): Verdict {
  const denial = verdicts.find(({ kind }) => kind === 'deny')
  const asks = verdicts.filter((verdict) => verdict.kind === 'ask')
  if (denial || !asks[0]) return denial ?? ALLOW
  const grants = new Map(asks.flatMap(({ grants = [] }) => grants).map((grant) => [grant.kind + grant.pattern, grant]))
  const settles = asks.every((verdict) => verdict.grants) && grants.size <= MAX_GRANTS
  return { kind: 'ask', reason: asks[0].reason, grants: settles ? [...grants.values()] : undefined }
}
