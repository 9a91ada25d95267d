/** Work of Tiller's own that shows, is permitted and is undone as a call is, and gives a value besides. */
import * as z from 'zod/mini'
import type { StepLabel } from '../protocol/steps'
import { measureSpace } from './context/space'
import type { Turn } from './thread'
import { resultBudget } from './tokens'
import type { CallContext, Prepared, Result, Tool } from './tool'
import { callDirectly } from './user-call'

export interface Step<T> extends Omit<Prepared, 'run'> {
  run(): Promise<Result & { value: T }>
}

/** Rejects with what the work threw, or with why it was not allowed. */
export async function runStep<T>(
  turn: Turn,
  label: StepLabel,
  prepare: (context: CallContext) => Step<T> | Promise<Step<T>>,
  id?: string,
): Promise<T> {
  let outcome: PromiseSettledResult<Result & { value: T }> | undefined
  const tool: Tool = {
    name: 'step',
    description: '',
    schema: z.object({}),
    label: () => label,
    async prepare(_, context): Promise<Prepared> {
      const step = await prepare({ ...context, toolbox: turn.toolbox })
      async function run(): Promise<Result> {
        ;[outcome] = await Promise.allSettled([step.run()])
        if (outcome.status === 'rejected') throw outcome.reason
        const { value: _, ...result } = outcome.value
        return result
      }
      return { ...step, run }
    },
  }
  const budget = resultBudget((await measureSpace(turn)).room, 1)
  const { text } = await callDirectly({ ...turn, toolbox: { tools: [tool], specs: [] } }, tool.name, {}, budget, id)
  turn.signal.throwIfAborted()
  if (outcome?.status === 'fulfilled') return outcome.value.value
  throw outcome?.reason ?? new Error(text)
}
