import type { Grant } from '../protocol/entries'
import type { StepLabel } from '../protocol/steps'
import type { Turn } from './thread'
import type { Effects, Prepared } from './tool'

export type Verdict =
  | { kind: 'allow' }
  /** With `grants`, the same call would not ask again. */
  | { kind: 'ask'; reason: string; grants?: Grant[] }
  | { kind: 'deny'; reason: string }

export type Policy = (effects: Effects) => Promise<Verdict>

/** Its message tells the model why. */
export class Denied extends Error {}

/** Resolves if the policy, or else the user, allows the effects. Throws `Denied` otherwise. */
export async function authorize(turn: Turn, label: StepLabel, action: Omit<Prepared, 'run'>): Promise<void> {
  const verdict = await turn.policy(action.effects)
  if (verdict.kind === 'allow' || (verdict.kind === 'ask' && turn.byUser)) return
  const { reason } = verdict
  if (verdict.kind === 'deny') throw new Denied(`Blocked. ${reason} Do not try another way round it.`)
  if (turn.unattended)
    throw new Denied(
      `Denied: it needs the user's approval, and nobody is there to ask. ${reason} Go on without it, or tell the user.`,
    )
  const view = await action.preview?.()
  const answer = await turn.ask({ kind: 'permission', label, reason, view, grants: verdict.grants }, turn.signal)
  // The mode may have changed while the question waited.
  const now = answer.kind === 'allow' ? await turn.policy(action.effects) : verdict
  if (now.kind === 'deny') throw new Denied(`Blocked. ${now.reason}`)
  if (answer.kind === 'allow') return answer.grants?.length ? turn.grant(answer.grants) : undefined
  const why = answer.kind === 'deny' ? answer.reason : answer.text
  throw new Denied(why ? `The user denied this: ${why}` : 'The user denied this. Do not try another way round it.')
}
