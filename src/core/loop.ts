/** The agent loop: ask the model, run its calls, and go round again until it gives a plain answer. */
import { isMalformed, runCalls } from './calls'
import type { Note } from './feature'
import { freezePrefix } from './prefix'
import { requestReply } from './reply'
import type { Turn } from './thread'
import { resultBudget } from './tokens'

const MAX_MALFORMED_IN_A_ROW = 3

/** Resolves with the answer. There is no cap on steps: long, healthy work runs until it is done or stopped. */
export async function runLoop(turn: Turn): Promise<string> {
  const { system, tools } = await freezePrefix(turn)
  let malformed = 0
  while (true) {
    await turn.takeSteering(turn)
    await addNotes(turn, 'beforeStep')
    turn.signal.throwIfAborted()

    const { messages } = turn.conversation
    const reply = await requestReply(turn, { system, tools, messages, cacheKey: turn.log.id })

    if (reply.calls.length > 0) {
      await runCalls(turn, reply, resultBudget(reply.contextWindow))
      turn.signal.throwIfAborted()
      malformed = reply.calls.every((call) => isMalformed(call, reply)) ? malformed + 1 : 0
      if (malformed < MAX_MALFORMED_IN_A_ROW) continue
      throw new Error(
        `The model's tool calls were cut off or unreadable ${malformed} times in a row, and none was run. ` +
          'Raise its output limit, ask for a smaller change, or pick another model.',
      )
    }

    if (reply.truncated) warn(turn, "The answer was cut off by the model's output limit.")
    else if (!reply.text.trim()) warn(turn, 'The model finished without an answer.')
    const goesOn = (await addNotes(turn, 'beforeFinish')) || (await turn.takeSteering(turn))
    if (!goesOn) return reply.text
  }
}

/** Says whether any feature had something to tell the model. */
async function addNotes(turn: Turn, hook: 'beforeStep' | 'beforeFinish'): Promise<boolean> {
  const notes: Note[] = []
  for (const feature of turn.features) notes.push(...((await feature[hook]?.(turn)) ?? []))
  for (const note of notes) turn.emit({ type: 'note', ...note })
  return notes.length > 0
}

function warn(turn: Turn, text: string): void {
  turn.emit({ type: 'notice', level: 'warning', text, fixes: ['retry'] })
}
