/** Sizes a request without a tokenizer. */
import type { ContextParts } from '../protocol/entries'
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
        ? textTokens(
            message.calls.map((call) => call.name + call.arguments).join('') +
              JSON.stringify(message.replay?.data ?? ''),
          )
        : (message.images?.length ?? 0) * IMAGE_TOKENS
    return MESSAGE_TOKENS + textTokens(message.text) + extra
  })
}

function toolTokens(tools: ModelRequest['tools']): number {
  return remembered(tools, () => textTokens(JSON.stringify(tools)))
}

export const fixedTokens = ({ system, tools }: Pick<ModelRequest, 'system' | 'tools'>): number =>
  textTokens(system) + toolTokens(tools)

export function requestTokens(request: Omit<ModelRequest, 'cacheKey'>): number {
  return request.messages.reduce((sum, message) => sum + messageTokens(message), fixedTokens(request))
}

export function requestParts({ system, tools, messages }: ModelRequest): ContextParts {
  const parts = { instructions: textTokens(system), tools: toolTokens(tools), messages: 0, results: 0 }
  for (const message of messages) parts[message.role === 'tool' ? 'results' : 'messages'] += messageTokens(message)
  return parts
}

const MAX_RESULT_BYTES = 60_000
const LEAST_RESULT_BYTES = 400

/** The bytes for each of the results or attachments that arrive together: a fifth of the room, or two fifths shared. */
export function resultBudget(room: number, count: number): number {
  const share = Math.floor(room * BYTES_PER_TOKEN * Math.min(0.2, 0.4 / count))
  return Math.max(LEAST_RESULT_BYTES, Math.min(MAX_RESULT_BYTES, share))
}
