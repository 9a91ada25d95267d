/** Changes to a chat's items, for `reduce`, which hands in a copy. */
import type { Chat, Item, StepItem } from './chat'
import type { RewindEntry } from './entries'

const LIVE_CHARACTERS = 8000

export function streamText(chat: Chat, type: 'text' | 'reasoning', delta: string): void {
  const key = `${type}:${chat.replies}`
  const index = draftIndex(chat, key)
  const item = chat.items[index]
  if (item?.type === type) chat.items[index] = { ...item, text: item.text + delta }
  else chat.items.push({ type, key, text: delta, streaming: true })
  chat.status = undefined
}

export const callKey = (callId: string): string => `call:${callId}`

export const extend = (step: StepItem, delta: string): string => ((step.live ?? '') + delta).slice(-LIVE_CHARACTERS)

export function newStep(key: string, { label }: Pick<StepItem, 'label'>): StepItem {
  return { type: 'step', key, label, status: 'waiting', facts: [] }
}

export function updateStep(chat: Chat, key: string, change: (step: StepItem) => Partial<StepItem>): void {
  const index = chat.items.findLastIndex((item) => item.key === key)
  const step = chat.items[index]
  if (step?.type === 'step') chat.items[index] = { ...step, ...change(step) }
}

function isDraft(item: Item): boolean {
  return item.type === 'step' ? item.status === 'drafting' : 'streaming' in item && item.streaming
}

/** Drafts lie at the end, where only notices can be among them. */
const draftsStart = (chat: Chat): number => chat.items.findLastIndex((i) => !isDraft(i) && i.type !== 'notice') + 1

export function draftIndex(chat: Chat, key: string): number {
  const start = draftsStart(chat)
  const offset = chat.items.slice(start).findIndex((item) => item.key === key)
  return offset < 0 ? -1 : start + offset
}

export function dropDrafts(chat: Chat): void {
  const tail = chat.items.splice(draftsStart(chat))
  chat.items.push(...tail.filter((item) => !isDraft(item)))
}

export function rewind(chat: Chat, entry: RewindEntry): void {
  let index = chat.items.findLastIndex(
    (item) => item.key === `user:${entry.to}` || item.key === callKey(entry.to ?? ''),
  )
  // A reply's words go with its first call.
  while (chat.items[index]?.type !== 'user' && ['text', 'reasoning'].includes(chat.items[index - 1]?.type ?? ''))
    index--
  const items = entry.conversation && index >= 0 ? chat.items.splice(index) : []
  chat.rewinds = [...chat.rewinds, { id: entry.id, files: entry.files.length, items, work: chat.work }]
  chat.work = items.flatMap((item) => ('work' in item && item.work) || [])[0] ?? chat.work
}

export function redo(chat: Chat, entry: { id: string }): void {
  const undone = chat.rewinds.find(({ id }) => id === entry.id)
  chat.items = chat.items.concat(undone?.items ?? [])
  chat.work = undone?.work ?? chat.work
  chat.rewinds = chat.rewinds.filter((other) => other !== undone)
}
