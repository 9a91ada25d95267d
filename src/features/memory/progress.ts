/** How far `/dream` has read in each of a folder's chats, and when the scheduled routines last ran. */
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as z from 'zod/mini'
import type { Settings } from '../../core/settings'
import { projectFolder } from '../../node/session-store'
import { writeWhole } from '../../node/write-whole'
import { withLock } from '../../node/writer-lock'
import { DAY_MS } from './recent'

const VERSION = 1

const Stored = z.object({
  version: z.literal(VERSION),
  /** The number of entries, by chat. */
  read: z.record(z.string(), z.number()),
  ran: z.record(z.string(), z.number()),
  /** The chat in which a suggestion waits. */
  waitingIn: z.optional(z.string()),
})
type Stored = z.infer<typeof Stored>

export class Progress {
  private readonly path: string

  constructor(tillerHome: string, root: string) {
    this.path = join(projectFolder(tillerHome, root), 'dream.json')
  }

  read(): Stored {
    try {
      return Stored.parse(JSON.parse(readFileSync(this.path, 'utf8')))
    } catch {
      // Without it, chats are merely read again.
      return { version: VERSION, read: {}, ran: {} }
    }
  }

  advance(covers: Stored['read']): Promise<void> {
    return this.update((stored) => {
      const { read } = stored
      stored.waitingIn = undefined
      for (const [chat, count] of Object.entries(covers)) read[chat] = Math.max(count, read[chat] ?? 0)
    })
  }

  async noteWaiting(chat: string): Promise<void> {
    await this.update((stored) => Object.assign(stored, { waitingIn: chat }))
  }

  /** The routines that are due. Each counts as run from now, so that a second window does not start it too. */
  async takeDue({ dreamEveryDays, distillEveryDays }: Settings, now = Date.now()): Promise<string[]> {
    const periods = Object.entries({ dream: dreamEveryDays, distill: distillEveryDays })
    const dueIn = ({ ran }: Stored): string[] =>
      periods.flatMap(([name, days]) => (days && now - (ran[name] ?? 0) >= days * DAY_MS ? name : []))
    if (dueIn(this.read()).length === 0) return []
    return this.update((stored) => {
      const due = dueIn(stored)
      for (const name of due) stored.ran[name] = now
      return due
    })
  }

  private async update<T>(change: (stored: Stored) => T): Promise<T> {
    return withLock(dirname(this.path), () => {
      const stored = this.read()
      const result = change(stored)
      writeWhole(this.path, JSON.stringify(stored), { mode: 0o600 })
      return result
    })
  }
}
