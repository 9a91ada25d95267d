/** Runs one script to its end. It hears one answer at a time, so the journal can bring it back to the same state. */
import { hash } from 'node:crypto'
import { messageOf } from '../../core/text'
import type { JournalEntry } from '../../protocol/entries'
import { perform } from './calls'
import { Journal, type Outcome, saysFailed } from './journal'
import type { Run } from './run'
import { Sandbox } from './sandbox'
import type { Call, Progress, Script } from './sandbox/messages'

/** Where a script stands among those that started it. */
export interface Scope {
  id: string
  ancestors: string[]
}

export async function drive(run: Run, script: Script, args: unknown, scope: Scope): Promise<unknown> {
  const seed = 1 + Number.parseInt(hash('sha1', scope.id).slice(0, 7), 16)
  const sandbox = new Sandbox(run.host.assets, { script, args, seed }, run.turn.signal)
  const journal = new Journal(scope.id, run.past.journal(scope.id), (entry) => run.record(entry))
  const waiting = new Map<string, Call & { id: number; outcome?: Promise<Outcome> }>()

  function take({ calls }: Progress): void {
    for (const { id, name, args } of calls) {
      if (id !== undefined) waiting.set(journal.keyOf({ name, args }), { id, name, args })
      else if (name === 'phase') run.phase(String(args[0]))
      else run.log(String(args[0]))
    }
  }

  const start = (key: string, call: Call): Promise<Outcome> =>
    run.track(
      perform(call.name, call.args, { run, key, scope }).then(
        (value) => ({ key, value }),
        (error: unknown) => ({ key, error: messageOf(error) }),
      ),
    )

  async function next(): Promise<JournalEntry> {
    if (waiting.size === 0) throw new Error(`${script.path}: It waits for a promise that nothing can settle.`)
    const recorded = journal.replay(waiting)
    if (recorded) return recorded
    for (const [key, call] of waiting) call.outcome ??= start(key, call)
    const outcome = await Promise.race([...waiting.values()].flatMap((call) => call.outcome ?? []))
    run.turn.signal.throwIfAborted()
    return journal.record(outcome)
  }

  try {
    for (let progress = await sandbox.started; ; ) {
      take(progress)
      const { end } = progress
      if (end?.error || saysFailed(end?.value)) journal.forgetFailures()
      if (end?.error) throw new Error(end.error)
      if (end) return end.value
      const entry = await next()
      const call = waiting.get(entry.key)
      waiting.delete(entry.key)
      if (call) journal.hear(call, entry)
      progress = await sandbox.answer({ id: call?.id ?? 0, value: entry.value, error: entry.error })
    }
  } finally {
    sandbox.close()
  }
}
