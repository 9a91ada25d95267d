/** Which worktrees a run has, over all its attempts. A resumed script may never name an earlier one again. */
import type { Entry, JournalEntry } from '../../protocol/entries'

export interface Listed {
  slug: string
  /** The worktree that it was made from, unless that was the user's own folder. */
  parent?: { slug: string; root: string }
}

const scopeOf = (runId: string): string => `${runId} worktrees`

/** Without `listed`, it says that the run has removed the worktree. */
export const ledgerEntry = (runId: string, slug: string, listed?: Listed): JournalEntry => ({
  type: 'journal',
  scope: scopeOf(runId),
  index: 0,
  key: slug,
  value: listed,
})

/** By slug, each after its parent. */
export function readLedger(runId: string, entries: Entry[]): Map<string, Listed> {
  const ledger = new Map<string, Listed>()
  for (const entry of entries) {
    if (entry.type !== 'journal' || entry.scope !== scopeOf(runId)) continue
    if (entry.value) ledger.set(entry.key, entry.value as Listed)
    else ledger.delete(entry.key)
  }
  return ledger
}

/** Those made from it, however indirectly, each before its parent. */
export const descendants = <T extends Listed>(all: T[], slug: string): T[] =>
  all.filter(({ parent }) => parent?.slug === slug).flatMap((child) => [...descendants(all, child.slug), child])
