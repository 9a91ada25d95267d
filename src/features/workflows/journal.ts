/** What one script has heard, in order, and how much of that still holds when it is resumed. */
import { hash } from 'node:crypto'
import { asArguments } from '../../core/toolbox'
import type { JournalEntry } from '../../protocol/entries'
import type { Call } from './sandbox/messages'

export type Outcome = Pick<JournalEntry, 'key' | 'value' | 'error'>

interface Heard extends Pick<JournalEntry, 'key' | 'index'> {
  /** The result on which the script made this call. */
  cause?: Heard
  isFailure: boolean
  /** The script went on from it to work that should not be done twice. */
  isBuiltOn?: boolean
}

export class Journal {
  /** The results of earlier attempts that the script has not heard again. */
  private readonly unheard = new Map<string, JournalEntry>()
  private readonly heard: Heard[] = []
  private readonly causes = new Map<string, Heard | undefined>()
  private readonly occurrences = new Map<string, number>()
  private count: number

  constructor(
    private readonly scope: string,
    earlier: JournalEntry[],
    private readonly store: (entry: JournalEntry) => JournalEntry,
  ) {
    this.count = earlier.length
    for (const entry of earlier) {
      for (const key of entry.forgets ?? []) this.unheard.delete(key)
      if (!entry.forgets) this.unheard.set(entry.key, entry)
    }
  }

  /**
   * A call is the same as an earlier one only if it follows from the very same result. So whatever comes after a call
   * that was made anew has a new key, and finds no result, conversation or journal of the old run.
   */
  keyOf({ name, args }: Call): string {
    const cause = this.heard.at(-1)
    const digest = hash('sha1', JSON.stringify([this.scope, cause?.index, name, args]), 'base64url')
    this.occurrences.set(digest, (this.occurrences.get(digest) ?? 0) + 1)
    const key = `${digest}.${this.occurrences.get(digest)}`
    this.causes.set(key, cause)
    return key
  }

  /** The next result that an earlier attempt has for a waiting call. Those that it passes over are void. */
  replay(waiting: Map<string, unknown>): JournalEntry | undefined {
    const passed: string[] = []
    let found: JournalEntry | undefined
    for (const [key, entry] of this.unheard) {
      this.unheard.delete(key)
      if (waiting.has(key)) found = entry
      if (found) break
      passed.push(key)
    }
    this.forget(passed)
    return found
  }

  record(outcome: Outcome & Pick<JournalEntry, 'forgets'>): JournalEntry {
    return this.store({ type: 'journal', scope: this.scope, index: this.count++, ...outcome })
  }

  hear(call: Call, entry: JournalEntry): void {
    const { key, index } = entry
    const heard: Heard = { key, index, cause: this.causes.get(key), isFailure: isFailure(call, entry) }
    this.heard.push(heard)
    if (heard.isFailure || !isLasting(call, entry)) return
    for (let each = heard.cause; each && !each.isBuiltOn; each = each.cause) each.isBuiltOn = true
  }

  /** For a script that has ended badly, so that resuming it tries again what it did not get over. */
  forgetFailures(): void {
    this.forget(this.heard.filter(({ isFailure, isBuiltOn }) => isFailure && !isBuiltOn).map(({ key }) => key))
  }

  private forget(keys: string[]): void {
    if (keys.length > 0) this.record({ key: '', forgets: keys })
  }
}

export const saysFailed = (result: unknown): boolean => asArguments(result)?.ok === false

function isFailure({ name, args }: Call, { value, error }: Outcome): boolean {
  if (error !== undefined) return true
  if (name === 'agent' || name === 'ask') return value === null
  // Catching up has changed the worktree, so that merge cannot be made again.
  if (name === 'merge') return asArguments(value)?.merged === false && !asArguments(args.at(-1))?.catchUp
  return (name === 'exec' || name === 'workflow') && saysFailed(value)
}

/** It was paid for, or it changed something for good. */
function isLasting({ name, args }: Call, { value }: Outcome): boolean {
  if (name === 'exec' || name === 'writeFile') return !asArguments(args.at(-1))?.worktree
  return name === 'discard' ? value === true : ['agent', 'workflow', 'merge'].includes(name)
}
