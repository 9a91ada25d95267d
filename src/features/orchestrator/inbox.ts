/** Gets the children's news to the parent: as notes in a turn that is running, or by starting one. */
import type { Note } from '../../core/feature'
import type { Session } from '../../core/session'
import type { Roster } from './roster'

export class Inbox {
  /** Each letter starts at most one turn, even if that fails before it is read. */
  private readonly rung = new Set<string>()
  private stopWaiting?: () => void
  private isClosed = false

  constructor(
    private readonly roster: Roster,
    private readonly parent: () => Session,
  ) {}

  /** There is news that the parent has yet to be woken for. */
  get isDue(): boolean {
    return this.roster.inbox.some(({ id, wakes }) => wakes && !this.rung.has(id))
  }

  /** A letter leaves the inbox by the very entry that delivers it. */
  notes(): Note[] {
    return this.roster.inbox.map(({ id, text, summary }) => ({ key: id, text, summary }))
  }

  wake(): void {
    const parent = this.parent()
    if (this.isClosed || !this.isDue) return
    if (parent.busy) {
      this.stopWaiting ??= parent.subscribe((event) => {
        if (event.type !== 'turn_end') return
        this.stopWaiting?.()
        this.stopWaiting = undefined
        // Stop means stop. What had arrived by then is read in the next turn.
        if (event.outcome === 'cancelled') this.ring()
        else queueMicrotask(() => this.wake())
      })
      return
    }
    // Another window may have delivered it meanwhile, which taking the log shows.
    this.roster.holding(() => {
      if (!this.isDue) return
      this.ring()
      parent.wake()
    })
  }

  close(): void {
    this.isClosed = true
  }

  private ring(): void {
    for (const { id } of this.roster.inbox) this.rung.add(id)
  }
}
