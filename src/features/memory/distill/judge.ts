/** The one question to the model: which routines deserve a skill, and what should it say? */
import * as z from 'zod/mini'
import { consult, consultRoom } from '../../../core/consult'
import type { Turn } from '../../../core/thread'
import type { Existing } from './index'
import system from './judge.md'
import type { Occurrence, Routine } from './mine'
import { quote } from './quote'

const MAX_EXAMPLES = 3
/** The edits and checks that belong to a routine often lie just outside what was matched. */
const MARGIN = 4
const MAX_STEPS_SHOWN = 40
/** Of the room. */
const EXISTING_SHARE = 0.3

const Verdict = z.object({
  skills: z.array(
    z.object({ routine: z.number(), name: z.string(), description: z.string(), instructions: z.string() }),
  ),
  skipped: z.optional(z.array(z.object({ routine: z.number(), reason: z.string() }))),
})

/** Routines are numbered from 1. */
export type Verdict = z.infer<typeof Verdict>

/** `shown` are the first of the candidates, as many as fit the model's window. */
export async function judge(
  turn: Turn,
  candidates: Routine[],
  existing: Existing[],
  focus: string,
): Promise<{ shown: Routine[]; verdict: Verdict }> {
  const room = await consultRoom(turn, system)
  const listed = existing
    .filter(({ isHidden }) => !isHidden)
    .map(({ name, description }) => `${name}: ${quote(description, 160)}`)
  const given = { focus: quote(focus, 300) || undefined, existing: leading(listed, room * EXISTING_SHARE) }
  const left = room - sizeOf({ ...given, routines: [] })
  const withExamples = (count: number): object[] =>
    candidates.map(({ occurrences }, index) => ({
      routine: index + 1,
      chats: occurrences.length,
      examples: occurrences.slice(0, count).map(example),
    }))
  const routines = [MAX_EXAMPLES, 1].map((count) => leading(withExamples(count), left)).find(({ length }) => length > 0)
  if (!routines) throw new Error("The model's context window is too small to judge a routine.")
  const verdict = await consult(turn, system, JSON.stringify({ ...given, routines }), Verdict)
  return { shown: candidates.slice(0, routines.length), verdict }
}

function example({ chat, start, end }: Occurrence): { requests: string[]; steps: string[] } {
  const requests = new Set(chat.steps.slice(start, end).map(({ request }) => request))
  const around = chat.steps
    .slice(Math.max(0, start - MARGIN), end + MARGIN)
    .filter(({ request }) => requests.has(request))
  const steps = around.length > MAX_STEPS_SHOWN ? around.filter(({ kind }) => kind !== 'filler') : around
  return {
    requests: [...requests].slice(0, MAX_EXAMPLES).map((request) => quote(request, 500)),
    steps: steps.slice(0, MAX_STEPS_SHOWN).map(({ text }) => quote(text, 300)),
  }
}

const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value))

function leading<T>(items: T[], bytes: number): T[] {
  let used = 0
  return items.filter((item) => {
    used += sizeOf(item) + 1
    return used <= bytes
  })
}
