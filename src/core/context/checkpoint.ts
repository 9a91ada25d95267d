/** What stands in for the messages that were summarized away. Every size here is in bytes. */
import { stepVerb } from '../../protocol/steps'
import type { Conversation, Item } from '../conversation'
import { head, oneLine, tail } from '../text'
import { quote, TAG_BYTES } from './quotes'

const SHARES = { summary: 0.4, files: 0.08 }
const MAX_SUMMARY_BYTES = 12_000
const FRAME_BYTES = 400

const size = (text: string): number => Buffer.byteLength(text)

export const summaryBudget = (budget: number): number =>
  Math.min(MAX_SUMMARY_BYTES, Math.floor(Math.max(0, budget - FRAME_BYTES) * SHARES.summary))

/** The user's words are copied by code, so no summary, however poor, can lose them. */
export function writeCheckpoint(conversation: Conversation, dropped: number, summary: string, budget: number): string {
  const room = Math.max(0, budget - FRAME_BYTES)
  const kept = new Set(conversation.items.slice(dropped).flatMap((item) => (item.kind === 'prompt' ? item.number : [])))
  const files = tail([...conversation.edited].join('\n'), Math.floor(room * SHARES.files) + 1)
  const gone = conversation.prompts.filter(({ number }) => !kept.has(number))
  const words = gone.reduce((sum, { text }) => sum + size(text) + TAG_BYTES, 0)
  // A summary that runs long may have the room that the user's words leave.
  const fitted = head(
    summary,
    Math.max(summaryBudget(budget), Math.min(2 * MAX_SUMMARY_BYTES, room - size(files) - words)),
  )
  const work = fitted === summary ? summary : `${fitted} […]`
  const sections = [
    '<checkpoint>\nEarlier messages were removed to make room. Carry on from here, and do not redo finished work.',
    gone.length > 0 &&
      `What the user said, word for word and in order:\n${quote(gone, room - size(work) - size(files))}`,
    work && `The work so far:\n${work}`,
    files && `Files that you changed:\n${files}`,
  ]
  return `${sections.filter(Boolean).join('\n\n')}\n</checkpoint>`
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
