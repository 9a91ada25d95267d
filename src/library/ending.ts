import { existsSync, readFileSync } from 'node:fs'
import type { Session } from '../core/session'
import type { StuckEntry, TurnEndEntry } from '../protocol/entries'
import { PATTERNS } from '../protocol/stuck'
import { unmetGoal } from '../wiring/driving'
import type { Ending } from './chat'

/** Watches the turn that is about to start. The function that it gives says how that ended, or throws why it failed. */
export function endingOf(session: Session): () => Ending {
  const before = { steps: session.conversation.steps, proposal: session.conversation.work.proposal }
  let answer = ''
  let stuck: StuckEntry | undefined
  let end: TurnEndEntry | undefined
  session.subscribe((event) => {
    if (event.type === 'assistant' || event.type === 'report') answer = event.text
    else if (event.type === 'stuck') stuck = event
    else if (event.type === 'turn_end') end = event
  })

  return () => {
    if (stuck?.pattern === 'requested') return { answer: stuck.brief }
    if (stuck && end?.outcome === 'paused')
      return { stuck: `Paused as stuck. ${PATTERNS[stuck.pattern]}: ${stuck.explanation}`, brief: stuck.brief }
    if (end?.outcome !== 'done') throw new Error(end?.problem?.message ?? 'The turn was stopped.')
    const { proposal } = session.conversation.work
    const isProposed = proposal && !proposal.approved && proposal.path !== before.proposal?.path
    if (isProposed && existsSync(proposal.path)) return { answer: readFileSync(proposal.path, 'utf8') }
    const unmet = unmetGoal(session, before.steps)
    if (unmet !== undefined) throw new Error(`The goal is not met: ${unmet}`)
    return { answer }
  }
}
