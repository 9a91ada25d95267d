/** Runs one script to its end. It hears one answer at a time, so the journal can bring it back to the same state. */
import { hash } from 'node:crypto'
import { messageOf } from '../../core/text'
import type { JournalEntry } from '../../protocol/entries'
import { perform } from './calls'
import type { Run } from './run'
import { Sandbox } from './sandbox'
import type { Call, Progress, Script } from './sandbox/messages'

type Outcome = Pick<JournalEntry, 'key' | 'value' | 'error' | 'failed'>

/** Where a script stands among those that started it. */
export interface Scope {
  id: string
  ancestors: string[]
}

export async function drive(run: Run, script: Script, args: unknown, scope: Scope): Promise<unknown> {
  const seed = 1 + Number.parseInt(hash('sha1', scope.id).slice(0, 7), 16)
  const sandbox = new Sandbox(run.host.assets, { script, args, seed }, run.turn.signal)
  const journal = run.past.journal(scope.id)
  const waiting = new Map<string, Call & { id: number; outcome?: Promise<Outcome> }>()
  const occurrences = new Map<string, number>()
  let index = 0

  function take({ calls }: Progress): void {
    for (const { id, name, args } of calls) {
      const digest = hash('sha1', JSON.stringify([scope.id, name, args]), 'base64url')
      occurrences.set(digest, (occurrences.get(digest) ?? 0) + 1)
      if (id !== undefined) waiting.set(`${digest}.${occurrences.get(digest)}`, { id, name, args })
      else if (name === 'phase') run.phase(String(args[0]))
      else run.log(String(args[0]))
    }
  }

  const start = (key: string, call: Call): Promise<Outcome> =>
    run.track(
      perform(call.name, call.args, { run, key, scope }).then(
        (value) => ({ key, value, failed: (call.name === 'agent' && value === null) || undefined }),
        (error: unknown) => ({ key, error: messageOf(error), failed: true }),
      ),
    )

  /** From the journal for as long as the script makes the calls that it made before. */
  async function next(): Promise<Outcome> {
    const recorded = journal[index]
    if (recorded && waiting.has(recorded.key)) return recorded
    journal.length = 0
    if (waiting.size === 0) throw new Error(`${script.path}: It waits for a promise that nothing can settle.`)
    for (const [key, call] of waiting) call.outcome ??= start(key, call)
    const outcome = await Promise.race([...waiting.values()].flatMap((call) => call.outcome ?? []))
    run.turn.signal.throwIfAborted()
    return run.record({ type: 'journal', scope: scope.id, index, ...outcome })
  }

  try {
    for (let progress = await sandbox.started; ; index++) {
      take(progress)
      if (progress.end?.error) throw new Error(progress.end.error)
      if (progress.end) return progress.end.value
      const { key, value, error } = await next()
      const id = waiting.get(key)?.id ?? 0
      waiting.delete(key)
      progress = await sandbox.answer({ id, value, error })
    }
  } finally {
    await sandbox.close()
  }
}
