/** The children and the inbox, as the parent's log has them. */
import type { Hold, Session } from '../../core/session'
import { type Child, type Entry, isActive, type Mail } from '../../protocol/entries'
import type { SessionEvent } from '../../protocol/events'
import { movesConversation } from '../../protocol/rewind'

/** `summary` tells the user why the parent woke. */
type Letter = Mail & { summary?: string }

export class Roster {
  /** A rewind can take news out of the conversation. */
  rewinds = 0
  private readonly children = new Map<string, Child>()
  private readonly undelivered = new Map<string, Letter>()
  private readonly posted = new Set<string>()
  /** While a child is at work, no other window may take the log. */
  private held?: Hold

  constructor(private readonly parent: () => Session) {}

  get all(): Child[] {
    return [...this.children.values()]
  }

  get inbox(): Letter[] {
    return [...this.undelivered.values()]
  }

  /** Whether the active children, if there are any, are this process's. */
  get isHeld(): boolean {
    return this.held !== undefined
  }

  /** Throws an error that tells the model, or the user, which there are. */
  get(id: string): Child {
    const child = this.children.get(id.trim().replace(/^tiller\//, ''))
    if (child) return child
    throw new Error(`There is no child "${id}". There are: ${[...this.children.keys()].join(', ') || 'none'}.`)
  }

  apply(entry: Entry): void {
    if (entry.type === 'note' && entry.key) this.undelivered.delete(entry.key)
    if (movesConversation(entry)) this.rewinds++
    if (entry.type !== 'delegated') return
    const { child, mail } = entry
    this.children.set(child.id, child)
    if (mail && !this.posted.has(mail.id))
      this.undelivered.set(mail.id, { ...mail, summary: mail.wakes ? `${child.title}: ${child.state}` : undefined })
    if (mail) this.posted.add(mail.id)
  }

  update(id: string, change: Partial<Child>, mail?: Mail): void {
    this.holding(() => this.put({ ...this.get(id), ...change }, mail))
  }

  put(child: Child, mail?: Mail): void {
    this.emit({ type: 'delegated', child, mail })
    if (isActive(child)) this.held ??= this.parent().hold()
    else if (!this.all.some(isActive)) {
      this.held?.release()
      this.held = undefined
    }
  }

  emit(event: SessionEvent): void {
    this.holding(({ thread }) => thread.emit(event))
  }

  /** Taking the log brings the roster up to date with what other windows have written. */
  holding<T>(action: (hold: Hold) => T): T {
    const hold = this.parent().hold()
    try {
      return action(hold)
    } finally {
      hold.release()
    }
  }
}
