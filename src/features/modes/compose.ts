/** Follows compose mode through its phases by what really happens, and holds it to the last two. */
import { type Note, RUN_CHECKS } from '../../core/feature'
import { parseArguments } from '../../core/toolbox'
import type { Entry, Phase, Work } from '../../protocol/entries'
import { isFinished } from '../../protocol/tasks'

export class Composition {
  /** Since the latest change to a file. */
  private checked = false
  private reviewed = false
  private readonly reminded = new Set<string>()
  /** The calls of reviewers that are at work. */
  private readonly reviewers = new Set<string>()

  apply(entry: Entry): void {
    const change = entry.type === 'child' ? entry.entry : entry
    // A check may itself write files, such as a snapshot, and that does not call for another.
    const isWork = change.type === 'changed' && (change.by === 'edit' || entry.type === 'child')
    if (isWork && this.reviewers.size === 0) this.checked = false
    if (entry.type === 'user') this.reminded.clear()
    if (entry.type === 'work' && !entry.work.proposal?.approved)
      Object.assign(this, { checked: false, reviewed: false })
    if (entry.type === 'result' && this.reviewers.delete(entry.callId)) this.reviewed = entry.outcome === 'ok'
    for (const call of entry.type === 'assistant' ? entry.calls : []) {
      if (call.name === 'agent' && parseArguments(call.arguments)?.role === 'review') this.reviewers.add(call.id)
    }
  }

  /** The main agent has run a command that does more than read. */
  noteCheck(): void {
    this.checked = true
  }

  phase({ proposal, tasks = [] }: Work): Phase {
    if (!proposal?.approved) return proposal ? 'spec' : 'decide'
    if (this.reviewers.size > 0) return 'review'
    if (tasks.length === 0 ? !this.checked : !tasks.every(isFinished)) return 'implement'
    if (!this.checked) return 'verify'
    return this.reviewed ? 'report' : 'review'
  }

  /** Each is given once a turn, so a model that cannot comply can still say so and stop. */
  reminders({ proposal, tasks = [] }: Work): Note[] {
    if (!proposal?.approved) return []
    const due = [
      !tasks.every(isFinished) && 'Some tasks are still open. Finish them, or say why they cannot be finished.',
      !this.checked && "No check has run since the last change. Run the project's checks yourself.",
      !this.reviewed && 'There has been no independent review. Get one from `agent` with role `review`.',
    ].filter((text): text is string => text !== false && !this.reminded.has(text))
    for (const text of due) this.reminded.add(text)
    const key = this.checked ? undefined : RUN_CHECKS
    return due.length > 0
      ? [{ key, text: due.join('\n'), summary: 'Reminded the model of what compose mode still requires' }]
      : []
  }
}
