/** Finds out whether a goal is met. Whatever cannot tell throws, so a failure is never a pass. */
import * as z from 'zod/mini'
import { consult, consultRoom } from '../../core/consult'
import { measureSpace } from '../../core/context/space'
import { ModelError } from '../../core/model'
import { messageOf, oneLine } from '../../core/text'
import type { Turn } from '../../core/thread'
import { resultBudget } from '../../core/tokens'
import { callCheck } from '../../core/user-call'
import type { Condition } from './condition'
import { writeEvidence } from './evidence'
import instructions from './judge.md'

const MAX_REASON_LENGTH = 600

/** What shells answer for a program that is missing, or may not be run. */
const NOT_RUN = /\bExit code (?:126|127|9009)\./

const Ruling = z.object({
  reason: z.string().check(z.regex(/\S/)),
  verdict: z.enum(['met', 'not_met', 'impossible']),
})
export type Ruling = z.infer<typeof Ruling>

export async function check(turn: Turn, { condition, isCommand }: Condition): Promise<Ruling> {
  try {
    return await (isCommand ? run : judge)(turn, condition)
  } catch (error) {
    const message = `The goal could not be checked, so it still stands. ${messageOf(error)}`
    throw error instanceof ModelError ? new ModelError(error.kind, message) : new Error(message)
  }
}

/** The step itself gives the model the output. */
async function run(turn: Turn, command: string): Promise<Ruling> {
  const budget = resultBudget((await measureSpace(turn)).room, 1)
  const { outcome, text, facts } = await callCheck({ ...turn, byUser: true }, command, budget)
  if (outcome === 'ok') return { verdict: 'met', reason: 'The command passed.' }
  if (outcome !== 'failed' || NOT_RUN.test(text)) throw new Error(text)
  return { verdict: 'not_met', reason: `The command ${facts?.[0] ?? 'failed'}.` }
}

async function judge(turn: Turn, condition: string): Promise<Ruling> {
  turn.emit({ type: 'status', text: 'Checking the goal' })
  const evidence = writeEvidence(turn, condition, await consultRoom(turn, instructions))
  const { verdict, reason } = await consult(turn, instructions, evidence, Ruling)
  return { verdict, reason: oneLine(reason, MAX_REASON_LENGTH) }
}
