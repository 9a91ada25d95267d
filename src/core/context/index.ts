/** Keeps each request within the window, by the cheapest means that will do. docs/context.md has the reasons. */
import { sizeOf } from '../conversation'
import type { ModelError } from '../model'
import { plural } from '../text'
import type { Turn } from '../thread'
import { requestTokens } from '../tokens'
import { planSnip } from './snip'
import { measureSpace, noteLimit, statedWindow } from './space'
import { planCut, summarize } from './summarize'

/** Shares of the window. */
const SNIP_AT = 0.5
const SUMMARIZE_AT = 0.7
const COLLAPSE_AT = 0.9
/** Of the room. A smaller gain is not worth a cache miss, and would have to be repeated at every step. */
const LEAST_GAIN = 0.1
/** A request this small fits any model that can use tools, so it does not wait for the window to be looked up. */
const ALWAYS_FITS = 1400

/** Says whether messages were summarized away. */
export async function compress(turn: Turn): Promise<boolean> {
  const { conversation } = turn
  if (requestTokens(conversation.request) < ALWAYS_FITS) return false
  const space = await measureSpace(turn)
  const fill = (saving = 0): number => (space.fixed + conversation.tokens - saving) / space.window
  const snip = planSnip(conversation)
  const applySnip = (): void => turn.emit({ type: 'compaction', kind: 'snip', results: snip.results })

  if (fill(snip.saving) < SUMMARIZE_AT) {
    const isDue = fill() >= SUMMARIZE_AT || (fill() >= SNIP_AT && snip.saving >= space.room * LEAST_GAIN)
    if (isDue || snip.paysOff) applySnip()
    return false
  }
  // Snipping first would spoil the cache that the summary request is about to use, so it is done only to make it fit.
  if (fill() >= COLLAPSE_AT && snip.saving > 0) applySnip()
  const isUrgent = fill() >= COLLAPSE_AT
  const cut = planCut(conversation.items, space, isUrgent ? 'collapse' : 'summary')
  const gain = sizeOf(conversation.items.slice(0, cut.dropped)) - cut.budget
  return cut.budget > 0 && (isUrgent || gain >= space.room * LEAST_GAIN) && summarize(turn, space, cut)
}

/** After a provider has refused a request as too long. Says whether trying again could help. */
export async function collapse(turn: Turn, error: ModelError): Promise<boolean> {
  const { conversation } = turn
  const { request } = conversation
  const tokens = requestTokens(request) * COLLAPSE_AT
  // With an image in it, a request may have been too many bytes rather than too many tokens.
  const hasImages = request.messages.some((message) => message.role !== 'assistant' && message.images)
  if (error.contextWindow) noteLimit(turn, Math.min(error.contextWindow, tokens), true)
  else if (!hasImages) noteLimit(turn, tokens)
  const space = await measureSpace(turn)
  const cut = planCut(conversation.items, { ...space, room: Math.min(space.room, conversation.tokens * 2) }, 'collapse')
  return cut.budget > 0 && summarize(turn, space, cut)
}

/** Why a request of this size cannot be sent, if it cannot. A server that truncates would answer what it had not read. */
export async function whyTooLarge(turn: Turn, tokens: number): Promise<string | undefined> {
  const window = tokens < ALWAYS_FITS ? undefined : await statedWindow(turn)
  if (window === undefined || tokens <= window) return undefined
  const { fixed } = await measureSpace(turn)
  const cause =
    fixed > tokens / 2
      ? `The instructions, AGENTS.md included, take about ${plural(fixed, 'token')}. Shorten them`
      : `With this message the request is about ${plural(tokens, 'token')}. Send less at a time`
  return `The model's window is ${plural(window, 'token')}. ${cause}, or pick a model with a larger window.`
}
