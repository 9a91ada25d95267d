import type { Entry } from './entries'

export const movesConversation = (entry: Entry): boolean =>
  (entry.type === 'rewind' || entry.type === 'redo') && entry.conversation

/** Whether the entry is the message, or the reply with the call, that has this id. */
export const isPoint = (entry: Entry, id: string | undefined): boolean =>
  entry.type === 'user' ? entry.id === id : entry.type === 'assistant' && entry.calls.some((call) => call.id === id)

/** The entries that are part of the conversation now: without those that were rewound and not redone. */
export function activeEntries(entries: readonly Entry[]): Entry[] {
  let active: Entry[] = []
  const cut = new Map<string, Entry[]>()
  for (const entry of entries) {
    if (entry.type === 'rewind') {
      const index = active.findLastIndex((earlier) => isPoint(earlier, entry.to))
      if (!entry.conversation || index < 0) continue
      cut.set(entry.id, active.splice(index))
      // Going back to the middle of a turn ends it there.
      if (cut.get(entry.id)?.[0]?.type === 'assistant') active.push({ type: 'turn_end', outcome: 'done' })
    } else if (entry.type === 'redo') {
      if (entry.conversation) active = active.concat(cut.get(entry.id) ?? [])
    } else active.push(entry)
  }
  return active
}
