/** What earlier attempts at a run left in the log. */
import type { Entry, JournalEntry } from '../../protocol/entries'
import { type Listed, readLedger, readWritten } from './ledger'

export class Past {
  private readonly journals = new Map<string, JournalEntry[]>()
  private readonly nested = new Map<string, Entry[]>()

  constructor(private readonly entries: Entry[]) {
    for (const entry of entries) {
      if (entry.type === 'journal') append(this.journals, entry.scope, entry)
      // The outer call is an attempt, and the one within it an agent.
      if (entry.type === 'child' && entry.entry.type === 'child')
        append(this.nested, entry.entry.callId, entry.entry.entry)
    }
  }

  journal(scope: string): JournalEntry[] {
    return this.journals.get(scope) ?? []
  }

  written(runId: string): Set<string> {
    return readWritten(runId, this.entries)
  }

  worktrees(runId: string): Map<string, Listed> {
    return readLedger(runId, this.entries)
  }

  /** The conversation of an agent, as far as it got. */
  entriesOf(key: string): Entry[] {
    return this.nested.get(key) ?? []
  }
}

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? []
  list.push(item)
  lists.set(key, list)
}
