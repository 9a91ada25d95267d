/** What stands in for the messages that were summarized away. Every size here is in bytes. */
import { stepVerb } from '../../protocol/steps'
import type { Conversation, Item } from '../conversation'
import { head, oneLine, tail } from '../text'

const SHARES = { words: 0.5, summary: 0.4, files: 0.08 }
const MAX_SUMMARY_BYTES = 12_000
/** A message is left out rather than cut shorter than this. */
const LEAST_QUOTE_BYTES = 240
const FRAME_BYTES = 400

const size = (text: string): number => Buffer.byteLength(text)

export const summaryBudget = (budget: number): number =>
  Math.min(MAX_SUMMARY_BYTES, Math.floor(Math.max(0, budget - FRAME_BYTES) * SHARES.summary))

/** The user's words are copied by code, so no summary, however poor, can lose them. */
export function writeCheckpoint(conversation: Conversation, dropped: number, summary: string, budget: number): string {
  const room = Math.max(0, budget - FRAME_BYTES)
  const kept = new Set(conversation.items.slice(dropped).flatMap((item) => (item.kind === 'prompt' ? item.number : [])))
  const files = tail([...conversation.edited].join('\n'), Math.floor(room * SHARES.files) + 1)
  const work = head(summary, summaryBudget(budget))
  const gone = conversation.prompts.filter(({ number }) => !kept.has(number))
  const sections = [
    '<checkpoint>\nEarlier messages were removed to make room. Carry on from here, and do not redo finished work.',
    gone.length > 0 &&
      `What the user said, word for word and in order:\n${quote(gone, room - size(work) - size(files))}`,
    work && `The work so far:\n${work}`,
    files && `Files that you changed:\n${files}`,
  ]
  return `${sections.filter(Boolean).join('\n\n')}\n</checkpoint>`
}

/** Short messages stay whole and long ones share what is left. If that is too little, the oldest but the first go. */
function quote(prompts: Conversation['prompts'], budget: number): string {
  const TAGS = 16
  const least = ({ text }: { text: string }): number => Math.min(size(text), LEAST_QUOTE_BYTES) + TAGS
  const [first, ...later] = prompts
  // The first message sets the task, so it is given up to half of the room before the others have any.
  const firstShare = first ? Math.min(size(first.text) + TAGS, later.length > 0 ? budget / 2 : budget) : 0
  let room = budget - firstShare
  const start =
    later.findLastIndex((prompt) => {
      room -= least(prompt)
      return room < 0
    }) + 1
  const shown = later.slice(start)

  const limits = new Map<number, number>()
  let left = budget - firstShare
  for (const [index, { number, text }] of shown.toSorted((a, b) => size(a.text) - size(b.text)).entries()) {
    const limit = Math.min(size(text) + TAGS, left / (shown.length - index))
    limits.set(number, limit)
    left -= limit
  }
  const one = ({ number, text }: (typeof prompts)[number], limit: number): string =>
    `<user>${cut(text, limit - TAGS, number)}</user>`
  const gap = start > 0 ? [`[${start} messages left out]`] : []
  return [
    ...(first ? [one(first, firstShare + left)] : []),
    ...gap,
    ...shown.map((prompt) => one(prompt, limits.get(prompt.number) ?? 0)),
  ].join('\n')
}

function cut(text: string, bytes: number, number: number): string {
  if (size(text) <= bytes) return text
  const marker = ` [… for all of it, recall ${number}] `
  const half = Math.max(1, Math.floor((bytes - size(marker)) / 2))
  return head(text, half) + marker + tail(text, half)
}

/** For when the model cannot summarize: what it said and did, the latest last, after the summary before. */
export function extractSummary(earlier: string, items: Item[], bytes: number): string {
  const lines = items.flatMap((item) => {
    if (item.kind === 'reply' && item.message.text.trim()) return `You said: ${oneLine(item.message.text, 400)}`
    if (item.kind !== 'result') return []
    const { label, outcome = 'cancelled', number, message, snipped } = item
    const trouble =
      outcome === 'ok'
        ? ''
        : ` (${outcome}; recall ${number})${snipped ? '' : `: ${oneLine(tail(message.text, 300), 300)}`}`
    return `- ${stepVerb(label, outcome)} ${label.subject}${trouble}`
  })
  const recent = tail(lines.join('\n'), Math.max(1, earlier ? Math.floor(bytes * 0.6) : bytes))
  return [head(earlier, Math.max(0, bytes - size(recent) - 1)), recent].filter(Boolean).join('\n')
}
