import { startStream } from '../../support/mock-model'

export const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`
export const text = (text) => ({ type: 'text', text })
export const thinking = (thinking, signature) => ({ type: 'thinking', thinking, signature })
export const toolUse = (id, name, input) => ({ type: 'tool_use', id, name, input })

const halves = (whole: string) => [whole.slice(0, whole.length >> 1), whole.slice(whole.length >> 1)]

function piecesOf(block) {
  if (block.type === 'text') return [text(''), ...halves(block.text).map((text) => ({ type: 'text_delta', text }))]
  if (block.type === 'thinking') {
    const deltas = halves(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking }))
    return [thinking('', ''), ...deltas, { type: 'signature_delta', signature: block.signature }]
  }
  if (block.type !== 'tool_use') return [block]
  const json = Object.keys(block.input).length > 0 ? JSON.stringify(block.input) : ''
  return [{ ...block, input: {} }, ...halves(json).map((partial_json) => ({ type: 'input_json_delta', partial_json }))]
}

/** The events of the Messages API that deliver these blocks. */
export function eventsOf(blocks, { stop = 'end_turn', usage = { input_tokens: 5000 } } = {}): string[] {
  const message = {
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    content: [],
    usage: { ...usage, output_tokens: 1 },
  }
  const content = blocks.flatMap((block, index) => {
    const [content_block, ...deltas] = piecesOf(block)
    return [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]
  })
  return [
    { type: 'message_start', message },
    { type: 'ping' },
    ...content,
    { type: 'message_delta', delta: { stop_reason: stop }, usage: { input_tokens: null, output_tokens: 20 } },
    { type: 'message_stop' },
  ].map(event)
}

/** A script step that streams these blocks. */
export const says = (blocks, options?) => (_body, response) =>
  void startStream(response).end(eventsOf(blocks, options).join(''))
