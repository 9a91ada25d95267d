/** Starts or resumes a run as one step of the chat, and reports how it ended. */
import { runStep } from '../../core/step'
import { asMarkdown, clip, messageOf } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { CallContext, Result } from '../../core/tool'
import { asArguments } from '../../core/toolbox'
import type { WorkflowRun } from '../../protocol/entries'
import { drive } from './drive'
import type { Host } from './host'
import { Past } from './past'
import { Run } from './run'
import type { Script } from './sandbox/messages'
import type { Left } from './trees'

const MAX_REPORT_CHARACTERS = 500_000

interface Ending {
  report: string
  ok: boolean
}

export async function attempt(
  host: Host,
  turn: Turn,
  script: Script,
  state: WorkflowRun,
  isResumed: boolean,
): Promise<void> {
  let left: Left[] = []

  async function work(context: CallContext): Promise<Ending> {
    const run = new Run(host, context, state, new Past(isResumed ? turn.history() : []))
    async function end(state: WorkflowRun['state']): Promise<void> {
      await run.trees.seal()
      run.update({ state, kept: left.flatMap(({ slug, parent }) => (parent ? [] : slug)) })
    }
    try {
      await run.trees.unseal()
      const result = await drive(run, script, state.args, { id: state.id, ancestors: [script.name] }).finally(() =>
        run.stop(),
      )
      const { report, ok } = readResult(result)
      left = await run.trees.tidy()
      await end(ok ? 'done' : 'failed')
      return { ok, report: left.length > 0 ? `${report}\n\nWork that is not merged:\n\n${listOf(left)}` : report }
    } catch (error) {
      // Nothing is tidied, since a resumed run needs its worktrees as they are.
      left = await run.trees.left()
      await end(turn.signal.aborted ? 'cancelled' : 'failed')
      throw error
    }
  }

  async function asStep(context: CallContext): Promise<Result & { value: Ending | { error: unknown } }> {
    try {
      const value = await work(context)
      return { value, text: value.report, outcome: value.ok ? 'ok' : 'failed' }
    } catch (error) {
      turn.signal.throwIfAborted()
      // The turn ends with this error, so the step need not show it too.
      return { value: { error }, text: messageOf(error), outcome: 'failed' }
    }
  }

  const { report, ok } = await runStep(turn, { action: 'run', subject: `the ${script.name} workflow` }, (context) => ({
    effects: { exclusive: true },
    run: () => asStep(context),
  }))
    .then((ending) => ('error' in ending ? Promise.reject(ending.error) : ending))
    .catch((error: unknown) => {
      const text = `The run has left these worktrees, in which \`/workflow resume\` goes on:\n\n${listOf(left)}`
      if (left.length > 0) turn.emit({ type: 'report', text })
      throw error
    })
  turn.emit({ type: 'report', text: report })
  if (!ok) throw new Error(`The ${script.name} workflow did not succeed.`)
}

function listOf(left: Left[]): string {
  const line = ({ slug, parent, worktree }: Left): string =>
    parent
      ? `- \`${worktree.branch}\`, made from \`tiller/${parent.slug}\` and discarded with it`
      : `- \`${worktree.branch}\`: \`/workflow merge ${slug}\` or \`/workflow discard ${slug}\``
  const why = ({ reason, worktree }: Left): string =>
    reason ? `. ${asMarkdown(`${reason} It is in ${worktree.path}`)}` : ''
  return left.map((each) => line(each) + why(each)).join('\n')
}

function readResult(result: unknown): Ending {
  const { report, ok } = asArguments(result) ?? {}
  const given = typeof report === 'string' ? report : (result ?? 'The workflow has finished.')
  const text = typeof given === 'string' ? given : `~~~~json\n${JSON.stringify(given, null, 2)}\n~~~~`
  return { report: clip(text, MAX_REPORT_CHARACTERS), ok: ok !== false }
}
