import type { Entry } from './entries'

export const movesConversation = (entry: Entry): boolean =>
  (entry.type === 'rewind' || entry.type === 'redo') && entry.conversation

/** The entries that are part of the conversation now: without those that were rewound and not redone. */
export function activeEntries(entries: readonly Entry[]): Entry[] {
  let active: Entry[] = []
  const cut = new Map<string, Entry[]>()
  for (const entry of entries) {
    if (entry.type === 'rewind') {
      const index = active.findLastIndex((earlier) => earlier.type === 'user' && earlier.id === entry.to)
      if (entry.conversation && index >= 0) cut.set(entry.id, active.splice(index))
    } else if (entry.type === 'redo') {
      if (entry.conversation) active = active.concat(cut.get(entry.id) ?? [])
    } else active.push(entry)
  }
  return active
}
