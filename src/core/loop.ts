/** The agent loop: ask the model, run its calls, and go round again until it gives a plain answer. */
import type { AssistantEntry } from '../protocol/entries'
import { isMalformed, runCalls } from './calls'
import { collapse, compress, whyTooLarge } from './context'
import { measureSpace } from './context/space'
import type { Note } from './feature'
import { ModelError } from './model'
import { freezePrefix } from './prefix'
import { requestReply } from './reply'
import type { Turn } from './thread'
import { requestTokens, resultBudget } from './tokens'

const MAX_MALFORMED_IN_A_ROW = 3
const MAX_COLLAPSES = 2

/** Resolves with the answer. There is no cap on steps: long, healthy work runs until it is done or stopped. */
export async function runLoop(turn: Turn): Promise<string> {
  let malformed = 0
  while (true) {
    await turn.takeSteering(turn)
    await addNotes(turn, 'beforeStep')
    if (turn.conversation.items.at(-1)?.kind === 'reply') turn.emit({ type: 'note', text: 'Continue.' })
    const reply = await nextReply(turn)

    if (reply.calls.length > 0) {
      await runCalls(turn, reply, resultBudget((await measureSpace(turn)).room, reply.calls.length))
      turn.signal.throwIfAborted()
      const waitsForUser = turn.conversation.items.some(
        (item) => item.kind === 'result' && item.endsTurn && item.step === turn.conversation.steps,
      )
      if (waitsForUser) return reply.text
      for (const feature of turn.features) feature.afterStep?.(turn)
      malformed = reply.calls.every((call) => isMalformed(call, reply)) ? malformed + 1 : 0
      if (malformed < MAX_MALFORMED_IN_A_ROW) continue
      throw new Error(
        `The model's tool calls were cut off or unreadable ${malformed} times in a row, and none was run. ` +
          'Raise its output limit, ask for a smaller change, or pick another model.',
      )
    }

    if (reply.truncated) warn(turn, "The answer was cut off by the model's output limit.")
    else if (!reply.text.trim()) warn(turn, 'The model finished without an answer.')
    const isFinishing = turn.isSubAgent || !turn.features.some((feature) => feature.isWaiting?.())
    const goesOn = (isFinishing && (await addNotes(turn, 'beforeFinish'))) || (await turn.takeSteering(turn))
    if (!goesOn) return reply.text
  }
}

/** Makes room for the request. If the provider still finds it too long, makes more, for as long as there is any to make. */
async function nextReply(turn: Turn): Promise<AssistantEntry> {
  let summarized = await compress(turn)
  for (let attempt = 1; ; attempt++) {
    if (summarized) {
      // What the summary took away is given again, and the cache is cold, so this is the moment to reread the rules.
      await freezePrefix(turn, { anew: true })
      await addNotes(turn, 'beforeStep')
    }
    const tooLarge = await whyTooLarge(turn, requestTokens(turn.conversation.request))
    if (tooLarge) throw new ModelError('overflow', tooLarge)
    turn.signal.throwIfAborted()
    try {
      return await requestReply(turn)
    } catch (error) {
      summarized =
        error instanceof ModelError &&
        error.kind === 'overflow' &&
        attempt <= MAX_COLLAPSES &&
        (await collapse(turn, error))
      if (!summarized) throw error
    }
  }
}

/** Says whether any feature had something to tell the model. */
async function addNotes(turn: Turn, hook: 'beforeStep' | 'beforeFinish'): Promise<boolean> {
  const notes: Note[] = []
  for (const feature of turn.features) notes.push(...((await feature[hook]?.(turn, notes)) ?? []))
  for (const note of notes) turn.emit({ type: 'note', ...note })
  return notes.length > 0
}

function warn(turn: Turn, text: string): void {
  turn.emit({ type: 'notice', level: 'warning', text, fixes: ['retry'] })
}
