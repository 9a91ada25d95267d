/** Sizes a request without a tokenizer. */
import type { Message, ModelRequest } from './model'

/** On the safe side for code and English, and about right for CJK, where a character is three bytes. */
export const BYTES_PER_TOKEN = 3
const IMAGE_TOKENS = 1500
const MESSAGE_TOKENS = 4

const sizes = new WeakMap<object, number>()

function remembered<T extends object>(subject: T, measure: (subject: T) => number): number {
  const size = sizes.get(subject) ?? measure(subject)
  sizes.set(subject, size)
  return size
}

export const textTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)

export function messageTokens(message: Message): number {
  return remembered(message, () => {
    const extra =
      message.role === 'assistant'
        ? textTokens(message.calls.map((call) => call.name + call.arguments).join(''))
        : (message.images?.length ?? 0) * IMAGE_TOKENS
    return MESSAGE_TOKENS + textTokens(message.text) + extra
  })
}

export function requestTokens({ system, tools, messages }: Omit<ModelRequest, 'cacheKey'>): number {
  const fixed = textTokens(system) + remembered(tools, () => textTokens(JSON.stringify(tools)))
  return messages.reduce((sum, message) => sum + messageTokens(message), fixed)
}

const MAX_RESULT_BYTES = 60_000

/** The bytes that one result or attachment may take: a fifth of the window, up to a fixed cap. */
export function resultBudget(contextWindow = Number.POSITIVE_INFINITY): number {
  return Math.min(MAX_RESULT_BYTES, Math.floor((contextWindow * BYTES_PER_TOKEN) / 5))
}
