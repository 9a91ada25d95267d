import { mergeForUser, type Permit } from '../../core/merging'
import { runStep, type Step } from '../../core/step'
import { oneLine, plural } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { Worktree } from '../../node/worktrees'

interface Merged {
  merged: boolean
  /** Those that were merged, or else those in conflict. */
  files: string[]
}

/** A nested worktree merges into another of the run's, and so changes nothing of the user's. */
export function mergeStep(
  turn: Turn,
  worktree: Worktree,
  { message, version }: { message: string; version?: string },
  isNested = false,
): Promise<Merged> {
  const subject = oneLine(message, 100)
  async function merge(permit: Permit): ReturnType<Step<Merged>['run']> {
    const outcome = await worktree.merge({ message, version, permit })
    const merged = outcome.kind !== 'conflict'
    const { committed = [], uncommitted = [] } = outcome.kind === 'merged' ? outcome : {}
    const files = merged ? [...committed, ...uncommitted] : outcome.files
    const facts = [
      merged ? plural(files.length, 'file') : 'conflict',
      ...(uncommitted.length > 0 ? [`${uncommitted.length} uncommitted`] : []),
    ]
    const text = files.join('\n')
    return { value: { merged, files }, outcome: merged ? 'ok' : 'failed', facts, text, view: { type: 'text', text } }
  }
  return runStep(turn, { action: 'merge', subject }, (context) => ({
    effects: { exclusive: true },
    run: () => (isNested ? merge(async () => undefined) : mergeForUser(context, subject, merge)),
  }))
}
