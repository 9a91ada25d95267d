/** Fits what the user said into a checkpoint. Every size here is in bytes. */
import type { Conversation } from '../conversation'
import { head, tail } from '../text'

type Said = Conversation['prompts'][number]

export const TAG_BYTES = 16
/** A message is left out rather than cut shorter than this. */
const LEAST_BYTES = 240
/** Words that mark a standing instruction, which is the last thing to lose. */
const RULE = /\b(never|always|must|don['’]?t|do not|only|avoid|remember|from now on)\b|不要|必须|禁止|必ず|ないで/i

const size = (text: string): number => Buffer.byteLength(text)

/** Short messages stay whole and long ones share what is left. If that is too little, some are left out. */
export function quote(prompts: Said[], budget: number): string {
  const least = ({ text }: Said): number => Math.min(size(text), LEAST_BYTES) + TAG_BYTES
  const [first, ...later] = prompts
  if (!first) return ''
  // The first message sets the task, so it has half of the room before the others have any, and all that they leave.
  const othersLeast = later.reduce((sum, prompt) => sum + least(prompt), 0)
  const limits = new Map([[first, Math.min(size(first.text) + TAG_BYTES, Math.max(budget / 2, budget - othersLeast))]])
  let left = budget - (limits.get(first) ?? 0)

  let room = left
  const latestFirst = later.toReversed()
  const shown = [...new Set([...latestFirst.filter(({ text }) => RULE.test(text)), ...latestFirst])].filter(
    (prompt) => {
      room -= least(prompt)
      return room >= 0
    },
  )
  for (const [index, prompt] of shown.sort((a, b) => size(a.text) - size(b.text)).entries()) {
    const limit = Math.min(size(prompt.text) + TAG_BYTES, left / (shown.length - index))
    limits.set(prompt, limit)
    left -= limit
  }

  const quoted = prompts.flatMap((prompt) => {
    const limit = limits.get(prompt)
    return limit === undefined ? [] : `<user>${cut(prompt, limit - TAG_BYTES)}</user>`
  })
  const missing = prompts.filter((prompt) => !limits.has(prompt)).map(({ number }) => number)
  const gap = missing.length > 0 ? [`[${missing.length} left out; recall ${missing.slice(-8).join(', ')}]`] : []
  return [...quoted, ...gap].join('\n')
}

/** Keeps both ends, and any rule from between them. */
function cut({ text, number }: Said, bytes: number): string {
  if (size(text) <= bytes) return text
  const marker = ` [… for all of it, recall ${number}] `
  const room = Math.max(3, Math.floor(bytes - 2 * size(marker)))
  const sentences = text.split(/(?<=[.!?。\n])\s*/).filter((sentence) => sentence.length < 400 && RULE.test(sentence))
  const rules = head([...new Set(sentences)].join(' '), room >> 1)
  const half = Math.max(1, (room - size(rules)) >> 1)
  return [head(text, half), rules, tail(text, half)].filter(Boolean).join(marker)
}
