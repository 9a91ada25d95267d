import { addAbortListener } from 'node:events'
import { stripVTControlCharacters } from 'node:util'
import * as z from 'zod/mini'
import type { Policy } from '../../../core/permissions'
import { parseCommand } from '../../../core/shell'
import { runStep, type Step } from '../../../core/step'
import { formatSeconds, oneLine, tail } from '../../../core/text'
import type { CallContext } from '../../../core/tool'
import type { Run } from '../run'
import { Place } from '../trees'
import { handler, options } from './call'

const DEFAULT_SECONDS = 600
const KEPT_CHARACTERS = 200_000
const SHOWN_BYTES = 8000

const Options = options({ worktree: Place, timeout: z.number().check(z.positive(), z.lte(86_400)) })

export const exec = handler(
  [z.string().check(z.trim(), z.minLength(1)), Options],
  ({ run }, command, { worktree, timeout }) =>
    run.limit(async () => {
      const turn = await run.trees.enter(worktree)
      const { roots, shell } = turn.workspace
      const parsed = await parseCommand(command, roots[0], shell.syntax)
      // An evaluation runs dozens of times. What was allowed in a worktree is not allowed in the user's own folder.
      const consent = JSON.stringify([command, worktree === undefined])
      const policy: Policy = async (effects) => {
        const verdict = await turn.policy(effects)
        if (verdict.kind !== 'ask') return verdict
        return run.allowed.has(consent)
          ? { kind: 'allow' }
          : { ...verdict, reason: `${verdict.reason} The workflow may run it again.` }
      }
      return runStep({ ...turn, policy }, { action: 'run', subject: oneLine(command, 200) }, (context) => ({
        effects: { command: parsed },
        preview: async () => ({ type: 'terminal', command, output: '' }),
        run(): ReturnType<Step<unknown>['run']> {
          run.allowed.add(consent)
          return capture(run, context, command, timeout ?? DEFAULT_SECONDS)
        },
      }))
    }),
)

/** A script reads figures from the output, so none of it is folded as it would be for a model. */
async function capture(
  run: Run,
  context: CallContext,
  command: string,
  seconds: number,
): ReturnType<Step<unknown>['run']> {
  const { workspace, signal, callId, emit } = context
  const [startedAt, timeout] = [performance.now(), AbortSignal.timeout(Math.ceil(seconds * 1000))]
  let all = ''
  const child = workspace.shell.start(command, workspace.roots[0], (delta) => {
    all = (all.length > 2 * KEPT_CHARACTERS ? all.slice(-KEPT_CHARACTERS) : all) + delta
    emit({ type: 'output', callId, delta: delta.slice(-1000) })
  })
  const stopping = addAbortListener(AbortSignal.any([signal, timeout]), () => void child.kill())
  const exit = await child.exited.finally(stopping[Symbol.dispose])
  if (child.isAlive()) run.lingering.push(child)
  signal.throwIfAborted()
  const code = timeout.aborted ? null : exit.code
  const verdict = code === null ? ['timed out'] : code === 0 ? [] : ['failed']
  return {
    value: { ok: code === 0, code, output: stripVTControlCharacters(all.slice(-KEPT_CHARACTERS)) },
    outcome: code === 0 ? 'ok' : 'failed',
    text: '',
    facts: [...verdict, formatSeconds(performance.now() - startedAt)],
    view: { type: 'terminal', command, output: tail(all, SHOWN_BYTES) },
  }
}
