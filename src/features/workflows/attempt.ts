/** Starts or resumes a run as one step of the chat, and reports how it ended. */
import { runStep } from '../../core/step'
import type { Turn } from '../../core/thread'
import type { CallContext, Result } from '../../core/tool'
import { asArguments } from '../../core/toolbox'
import type { WorkflowRun } from '../../protocol/entries'
import type { Workflow } from './catalogue'
import { drive } from './drive'
import type { Host } from './host'
import { Past } from './past'
import { Run } from './run'

interface Ending {
  report: string
  ok: boolean
}

export async function attempt(
  host: Host,
  turn: Turn,
  script: Workflow,
  state: WorkflowRun,
  isResumed: boolean,
): Promise<void> {
  async function work(context: CallContext): Promise<Ending> {
    const run = new Run(host, context, state, new Past(isResumed ? turn.history() : []))
    try {
      const result = await drive(run, script, state.args, { id: state.id, ancestors: [script.name] }).finally(() =>
        run.stop(),
      )
      const { report, ok } = readResult(result)
      const kept = await run.trees.tidy()
      run.update({ state: ok ? 'done' : 'failed', kept: kept.flatMap(({ slug, isNested }) => (isNested ? [] : slug)) })
      const branches = kept.map(({ slug, worktree, isNested }) =>
        isNested ? `- \`${worktree.branch}\`` : `- \`${worktree.branch}\`: \`/workflow merge ${slug}\``,
      )
      return {
        ok,
        report: branches.length > 0 ? `${report}\n\nWork that is not merged:\n\n${branches.join('\n')}` : report,
      }
    } catch (error) {
      run.update({ state: turn.signal.aborted ? 'cancelled' : 'failed' })
      throw error
    }
  }

  const { report, ok } = await runStep(turn, { action: 'run', subject: `the ${script.name} workflow` }, (context) => ({
    effects: { exclusive: true },
    async run(): Promise<Result & { value: Ending }> {
      const value = await work(context)
      return { value, text: value.report, outcome: value.ok ? 'ok' : 'failed' }
    },
  }))
  turn.emit({ type: 'report', text: report })
  if (!ok) throw new Error(`The ${script.name} workflow did not succeed.`)
}

function readResult(result: unknown): Ending {
  const { report, ok } = asArguments(result) ?? {}
  const given = typeof report === 'string' ? report : (result ?? 'The workflow has finished.')
  const text = typeof given === 'string' ? given : `~~~~json\n${JSON.stringify(given, null, 2)}\n~~~~`
  return { report: text, ok: ok !== false }
}
