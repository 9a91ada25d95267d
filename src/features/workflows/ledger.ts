/** Which worktrees a run has, over all its attempts. A resumed script may never name an earlier one again. */
import type { Entry, JournalEntry } from '../../protocol/entries'

export interface Listed {
  slug: string
  /** The worktree that it was made from, unless that was the user's own folder. */
  parent?: { slug: string; root: string }
  /** Its version when the run last stopped. */
  held?: string
  /** It was changed while the run was stopped, so what the script has heard of it may be untrue. */
  isEdited?: boolean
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

const writtenScope = (runId: string): string => `${runId} written`

/** A file that an edit tool wrote in a worktree. It is work even if git ignores it. */
export const writtenEntry = (runId: string, path: string): JournalEntry => ({
  type: 'journal',
  scope: writtenScope(runId),
  index: 0,
  key: path,
})

export const readWritten = (runId: string, entries: Entry[]): Set<string> =>
  new Set(
    entries.flatMap((entry) => (entry.type === 'journal' && entry.scope === writtenScope(runId) ? entry.key : [])),
  )

/** Those made from it, however indirectly, each before its parent. */
export const descendants = <T extends Listed>(all: T[], slug: string): T[] =>
  all.filter(({ parent }) => parent?.slug === slug).flatMap((child) => [...descendants(all, child.slug), child])
