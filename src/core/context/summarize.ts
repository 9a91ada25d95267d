/** The second and third layers: older messages give way to a checkpoint. */
import type { Usage } from '../../protocol/entries'
import { type Item, sizeOf } from '../conversation'
import { type Message, ModelError } from '../model'
import { retryStatus } from '../reply'
import type { Turn } from '../thread'
import { BYTES_PER_TOKEN, messageTokens, requestTokens } from '../tokens'
import { believableUsage } from '../usage'
import { extractSummary, summaryBudget, writeCheckpoint } from './checkpoint'
import request from './compaction-request.md'
import type { Space } from './space'

/** Shares of the room that the fixed prompt leaves. */
const TAIL = { summary: 0.25, collapse: 0.1, lastStep: 0.55 }
const CHECKPOINT = 0.25
const MAX_TAIL_TOKENS = 30_000

interface Cut {
  /** How many items go. */
  dropped: number
  /** The most tokens that the checkpoint may take. */
  budget: number
}

/** The tail starts at a message of the user's or at a reply, so that no call is parted from its result. */
export function planCut(items: Item[], { room }: Space, depth: 'summary' | 'collapse'): Cut {
  const limit = Math.min(room * TAIL[depth], MAX_TAIL_TOKENS)
  const lastReply = items.findLastIndex(({ kind }) => kind === 'reply')
  const lastPrompt = items.findLastIndex(({ kind }) => kind === 'prompt')
  const isLastStepOpen = lastPrompt < lastReply || items[lastReply + 1]?.kind === 'result'
  // A message that has had no answer yet always stays whole.
  let dropped = lastPrompt > lastReply ? lastPrompt : items.length
  let tokens = sizeOf(items.slice(dropped))
  for (let index = dropped - 1, size = tokens; index > 0; index--) {
    size += sizeOf(items.slice(index, index + 1))
    if (size > (index >= lastReply && isLastStepOpen ? room * TAIL.lastStep : limit)) break
    if (items[index]?.kind !== 'result') [dropped, tokens] = [index, size]
  }
  return { dropped, budget: Math.floor(Math.min(room * CHECKPOINT, room * 0.95 - tokens)) }
}

/** Says whether that made the conversation smaller. If not, or if it is cancelled, nothing changes. */
export async function summarize(turn: Turn, space: Space, { dropped, budget }: Cut, focus = ''): Promise<boolean> {
  const { conversation } = turn
  const older = conversation.items.slice(0, dropped)
  const bytes = budget * BYTES_PER_TOKEN
  const isGain = (checkpoint: string): boolean => messageTokens({ role: 'user', text: checkpoint }) < sizeOf(older)
  const hasNews = older.some(({ kind }) => kind !== 'checkpoint') || sizeOf(older) > budget
  if (!hasNews || !isGain(writeCheckpoint(conversation, dropped, '', bytes))) return false

  turn.emit({ type: 'status', text: 'Summarizing earlier messages' })
  const written = await askForSummary(turn, space, dropped, summaryBudget(bytes), focus)
  turn.signal.throwIfAborted()
  const summary = written?.text.trim() || extractSummary(conversation.summary, older, summaryBudget(bytes))
  const checkpoint = writeCheckpoint(conversation, dropped, summary, bytes)
  if (!isGain(checkpoint)) return false

  const before = space.fixed + conversation.tokens
  const after = before - sizeOf(older) + messageTokens({ role: 'user', text: checkpoint })
  const by = written?.text.trim() ? 'model' : 'extraction'
  turn.emit({
    type: 'compaction',
    kind: 'summary',
    dropped,
    checkpoint,
    summary,
    by,
    before,
    after,
    usage: written?.usage,
  })
  return true
}

/** The request extends the last one, which the provider has cached. If that cannot fit, the older part alone is sent. */
async function askForSummary(
  turn: Turn,
  space: Space,
  dropped: number,
  bytes: number,
  focus: string,
): Promise<{ text: string; usage: Usage } | undefined> {
  const { messages, ...prefix } = turn.conversation.request
  const asking = request.trim().replace('WORDS', String(Math.floor(bytes / 8)))
  const question: Message = { role: 'user', text: focus ? `${asking}\nAbove all, keep: ${focus}` : asking }
  const chosen = [messages, messages.slice(0, dropped)]
    .map((part) => ({ ...prefix, messages: [...part, question], cacheKey: turn.log.id }))
    .find((candidate) => requestTokens(candidate) + bytes / BYTES_PER_TOKEN <= space.window)
  if (!chosen) return undefined
  try {
    const reply = await turn.model().complete(chosen, turn.signal, (event) => {
      if (event.type === 'retry') turn.emit(retryStatus(event))
    })
    // Words that come with a call are a step in the task, not a summary of it.
    return { text: reply.calls.length > 0 ? '' : reply.text, usage: believableUsage(chosen, reply) }
  } catch (error) {
    // The next request would fail as well, and a poorer checkpoint would have been made for nothing.
    if (error instanceof ModelError && !['auth', 'quota', 'unreachable', 'unknownModel'].includes(error.kind))
      return undefined
    throw error
  }
}
