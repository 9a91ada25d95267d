import type { Message, ModelRequest } from '../core/model'
import type { Dialect } from './dialect'
import type { Part, Settings, Wire } from './wire'

export interface Body {
  parameters: Record<string, unknown>
  bytes: Buffer
}

interface Encoded extends Part {
  dialect: Dialect
  afterResults: Buffer
}

const CLOSING = Buffer.from(']}')

/**
 * Writes request bodies with the conversation last, so that each extends the one before.
 * A message is serialised once, which leaves a step with a long history only bytes to copy.
 */
export function bodyWriter(
  wire: Wire,
  settings: Settings,
  origin: string,
): (request: ModelRequest, dialect: Dialect) => Body {
  const cache = new WeakMap<Message, Encoded>()

  function encode(message: Message, dialect: Dialect): Encoded {
    const cached = cache.get(message)
    if (cached?.dialect === dialect) return cached
    const replay = message.role === 'assistant' && message.replay?.origin === origin ? message.replay.data : undefined
    const { items, afterResults = [] } = wire.translate(message, replay, dialect)
    const encoded = { role: message.role, dialect, items: encodeItems(items), afterResults: encodeItems(afterResults) }
    cache.set(message, encoded)
    return encoded
  }

  return (request, dialect) => {
    const parts = request.messages.map((message) => encode(message, dialect))
    const pieces = [encodeItems(wire.opening(request)), ...(wire.arrange ?? inOrder)(parts, request)]
    const [first = Buffer.alloc(0), ...rest] = pieces.filter((piece) => piece.length > 0)

    const parameters = wire.parameters(request, settings, dialect)
    for (const name of dialect.without) delete parameters[name]
    const head = JSON.stringify({ ...parameters, [wire.conversation]: [] }).slice(0, -CLOSING.length)
    return { parameters, bytes: Buffer.concat([Buffer.from(head), first.subarray(','.length), ...rest, CLOSING]) }
  }
}

function inOrder(parts: Encoded[]): Buffer[] {
  const waiting: Buffer[] = []
  return parts.flatMap(({ items, afterResults }, index) => {
    waiting.push(afterResults)
    return parts[index + 1]?.role === 'tool' ? items : [items, ...waiting.splice(0)]
  })
}

/** Each item follows a comma. */
function encodeItems(items: object[]): Buffer {
  return Buffer.from(items.map((item) => `,${JSON.stringify(item, wellFormed)}`).join(''))
}

/** Text that was cut in the middle of a surrogate pair makes strict servers refuse the whole body. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\uFFFD') : value
}
