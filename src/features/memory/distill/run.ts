/** Code finds what was repeated, the model judges and drafts, and the user decides. */
import { plural } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import { suggest } from '../suggestions'
import { findCandidates } from './candidates'
import { readPast } from './chats'
import { type Drafting, draftSkills } from './drafts'
import type { DistillHost } from './index'
import { judge } from './judge'
import { reportOf } from './report'

export async function distill(host: DistillHost, focus: string, turn: Turn): Promise<void> {
  turn.emit({ type: 'status', text: 'Looking for repeated work' })
  const [past, existing] = [await readPast(host.store, turn), await host.existing()]
  const { candidates, skipped } = await findCandidates(past, existing, focus)
  turn.signal.throwIfAborted()

  let drafting: Drafting = { drafts: [], skipped: [], faults: [] }
  if (candidates.length > 0) {
    turn.emit({ type: 'status', text: `Judging ${plural(candidates.length, 'routine')}` })
    const { shown, verdict } = await judge(turn, candidates, existing, focus)
    const waiting = [...past.drafts.values()].filter(({ state }) => state === 'waiting')
    const names = [...existing, ...waiting].map(({ name }) => name)
    drafting = draftSkills(verdict, shown, names, turn.workspace.roots)
    for (const routine of candidates.slice(shown.length))
      skipped.push({ routine, reason: "It did not fit in the model's context window." })
  }

  turn.emit({
    type: 'report',
    text: reportOf(past, { ...drafting, skipped: [...drafting.skipped, ...skipped] }, focus),
  })
  for (const { routine, name, location, text } of drafting.drafts)
    suggest(turn, { id: routine.id, kind: 'skill', title: `New skill /${name}`, location, before: '', after: text })
}
