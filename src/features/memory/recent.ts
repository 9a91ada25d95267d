import { setImmediate } from 'node:timers/promises'
import type { SessionStore, SessionSummary } from '../../node/session-store'
import type { Entry } from '../../protocol/entries'

export const DAY_MS = 86_400_000
export const DAYS = 30

export const isRecent = ({ updatedAt }: SessionSummary): boolean => Date.now() - updatedAt < DAYS * DAY_MS

/** Gives nothing for a chat that has just been deleted, or is from a newer version. Other work gets a turn first. */
export async function entriesOf(store: SessionStore, id: string): Promise<Entry[] | undefined> {
  await setImmediate()
  try {
    return store.open(id).read()
  } catch {
    return undefined
  }
}
