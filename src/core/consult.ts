/** A question to the model outside the conversation, whose answer is data. */
import * as z from 'zod/mini'
import { measureSpace } from './context/space'
import type { Message } from './model'
import { retryStatus } from './reply'
import { messageOf, oneLine } from './text'
import type { Turn } from './thread'
import { BYTES_PER_TOKEN, textTokens } from './tokens'
import { believableUsage } from './usage'

/** Of the window. The rest is for the answer, and for a second try. */
const SHARE = 0.6
/** Models overlook what lies in the middle of anything much longer. */
const MAX_TOKENS = 40_000

class MalformedReply extends Error {}

/** The most bytes of text that one question may hold. */
export async function consultRoom(turn: Turn, system: string): Promise<number> {
  const { window } = await measureSpace(turn)
  return Math.floor((Math.min(window * SHARE, MAX_TOKENS) - textTokens(system)) * BYTES_PER_TOKEN)
}

/** The model has no tools, and one chance to correct a malformed reply. What it costs goes on the chat's meter. */
export async function consult<T>(turn: Turn, system: string, text: string, schema: z.ZodMiniType<T>): Promise<T> {
  const messages: Message[] = [{ role: 'user', text: turn.redact(text) }]
  for (let isLastTry = false; ; isLastTry = true) {
    const request = { system, tools: [], messages: [...messages], cacheKey: turn.log.id }
    const reply = await turn.model().complete(request, turn.signal, (event) => {
      if (event.type === 'retry') turn.emit(retryStatus(event))
    })
    turn.emit({ type: 'spent', usage: believableUsage(request, reply) })
    try {
      return parseReply(reply.text, schema)
    } catch (error) {
      if (isLastTry) throw new MalformedReply(`The model's reply could not be used. ${messageOf(error)}`)
      messages.push(
        { role: 'assistant', text: reply.text || '(nothing)', calls: [] },
        { role: 'user', text: `${messageOf(error)} Reply again, with the JSON object alone.` },
      )
    }
  }
}

/** Models put words and code fences around the object that they were asked for. */
export function parseReply<T>(text: string, schema: z.ZodMiniType<T>): T {
  let value: unknown
  try {
    value = JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))
  } catch {
    throw new Error('It is not a JSON object.')
  }
  const parsed = z.safeParse(schema, value)
  if (parsed.success) return parsed.data
  const wrong = new Set(parsed.error.issues.map(({ path }) => path.join('.') || 'the object'))
  throw new Error(`Missing or invalid: ${oneLine([...wrong].join(', '), 300)}.`)
}
