import { expect, test } from 'vitest'
import { chunk, frame, startStream } from '../../support/mock-model'
import { DONE, raw, setup } from './harness'
import { eventsOf, text, toolUse } from './messages-stream'

const JSON_TEXT = '{"command":"ls é"}'
const CALL = { type: 'function_call', call_id: 'c', name: 'bash', arguments: JSON_TEXT }
const WORDS = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hé' }] }
const piece = (fields) => chunk({ tool_calls: [{ index: 0, ...fields }] })

const STREAMS = {
  chat: [
    chunk({ content: 'Hé' }),
    piece({ id: 'c', function: { name: 'bash', arguments: JSON_TEXT.slice(0, 9) } }),
    piece({ function: { arguments: JSON_TEXT.slice(9) } }),
    chunk({}, 'tool_calls'),
    DONE,
  ],
  responses: [
    { type: 'response.output_text.delta', output_index: 0, delta: 'Hé' },
    { type: 'response.output_item.done', output_index: 0, item: WORDS },
    { type: 'response.output_item.done', output_index: 1, item: CALL },
    { type: 'response.completed', response: { status: 'completed', output: [WORDS, CALL] } },
  ].map(frame),
  messages: eventsOf([text('Hé'), toolUse('c', 'bash', JSON.parse(JSON_TEXT))], { stop: 'tool_use' }),
}

// A proxy ends the response in good order when its own connection breaks, so the cuts are of both kinds in turn.
test.each(Object.keys(STREAMS))('a %s stream that is cut at any byte is asked for again, or is whole', async (api) => {
  const bytes = Buffer.from(STREAMS[api].join(''))
  const { ask, script, events } = await setup([], { api, retryDelayMs: 0 })
  const reasons = new Set()
  for (let at = 0; at < bytes.length; at++) {
    const part = bytes.subarray(0, at)
    const drop = (_, response) => void startStream(response).write(part, () => response.destroy())
    script.splice(0, script.length, at % 2 ? drop : raw(part), raw(bytes))
    const { text, calls } = await ask()
    expect({ at, text, calls }).toEqual({ at, text: 'Hé', calls: [{ id: 'c', name: 'bash', arguments: JSON_TEXT }] })
    for (const { reason } of events.splice(0)) if (reason) reasons.add(reason)
  }
  expect(reasons.size).toBeGreaterThan(0)
  for (const reason of reasons) expect(reason).toMatch(/cut off|connection|closed the stream/i)
})
