import { expect, test } from 'vitest'
import { wireFor } from '../../../src/models/model'
import { frame, MODEL } from '../../support/mock-model'
import { PNG, raw, refuse, result, saved, setup, TOOLS, user } from './harness'

const OPENAI = { api: 'responses' }
const REASONING = {
  type: 'reasoning',
  id: 'rs_1',
  summary: [{ type: 'summary_text', text: 'Plan.' }],
  encrypted_content: 'whole',
}
const CALL = { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'bash', arguments: '{"command":"ls"}' }
const message = (text: string, phase?: string) => ({
  type: 'message',
  id: 'msg_1',
  role: 'assistant',
  phase,
  content: [{ type: 'output_text', text }],
})
const event = (type: string, fields = {}) => `event: ${type}\n${frame({ type, ...fields })}`

function itemEvents(item, output_index: number): string {
  const [start, type, delta] = {
    reasoning: () => [{ summary: [], encrypted_content: 'part' }, 'reasoning_summary_text', item.summary[0].text],
    message: () => [{ content: [] }, 'output_text', item.content[0].text],
    function_call: () => [{ arguments: '' }, 'function_call_arguments', item.arguments],
  }[item.type]()
  return (
    event('response.output_item.added', { output_index, item: { ...item, ...start } }) +
    event(`response.${type}.delta`, { output_index, delta }) +
    event('response.output_item.done', { output_index, item })
  )
}

function reply(output: object[], fields = {}) {
  const response = { status: 'completed', output, ...fields }
  return raw(output.map(itemEvents).join('') + event(`response.${response.status}`, { response }))
}
const HI = reply([message('Hi')])

test.each([
  ['https://api.openai.com/v1', undefined, '/responses'],
  ['https://gateway.example/v1', 'responses', '/responses'],
  ['https://gateway.example/v1', undefined, '/chat/completions'],
  ['https://api.deepseek.com', undefined, '/chat/completions'],
])('%s with the API %s is asked at %s', (baseUrl, api, path) => {
  expect(wireFor({ baseUrl, api }).path).toBe(path)
})

test('asks statelessly, with flat tools and the cache key', async () => {
  let path: string
  const step = (body, response, request) => {
    path = request.url
    HI(body, response)
  }
  const { ask, requests } = await setup([step], OPENAI)
  await ask()
  expect(path).toBe('/v1/responses')
  expect(requests[0]).toEqual({
    model: MODEL,
    stream: true,
    store: false,
    include: ['reasoning.encrypted_content'],
    reasoning: { summary: 'auto' },
    prompt_cache_key: 'chat-1',
    instructions: 'Be brief.',
    tools: TOOLS.map((tool) => ({ type: 'function', ...tool, strict: false })),
    input: [{ role: 'user', content: 'Hello' }],
  })
})

test('streams reasoning, text and arguments, and reports usage', async () => {
  const usage = { input_tokens: 90, input_tokens_details: { cached_tokens: 60 }, output_tokens: 7 }
  const { ask, streamed, seen } = await setup(
    [reply([REASONING, message('One.'), message('Two.'), CALL], { usage })],
    OPENAI,
  )
  expect(await ask()).toMatchObject({
    text: 'One.\n\nTwo.',
    reasoning: 'Plan.',
    calls: [{ id: 'call_1', name: 'bash', arguments: CALL.arguments }],
    usage: { input: 90, cached: 60, output: 7 },
  })
  expect([streamed('reasoning'), streamed('text'), streamed('call')]).toEqual(['Plan.', 'One.\n\nTwo.', CALL.arguments])
  expect(seen('call')[0]).toMatchObject({ index: 0, name: 'bash' })
})

test('replays finished items in order, with phases, repaired calls and images in results', async () => {
  const { ask, requests } = await setup(
    [reply([REASONING, message('Looking.', 'commentary'), CALL], { output: [] }), HI],
    OPENAI,
  )
  const first = saved(await ask())
  first.calls[0].id = 'renamed'
  await ask([first, result('renamed', 'shot.png', PNG)])
  expect(requests[1].input).toEqual([
    REASONING,
    { type: 'message', role: 'assistant', content: 'Looking.', phase: 'commentary' },
    { type: 'function_call', call_id: 'renamed', name: 'bash', arguments: CALL.arguments },
    {
      type: 'function_call_output',
      call_id: 'renamed',
      output: [
        { type: 'input_text', text: 'shot.png' },
        { type: 'input_image', image_url: `data:image/png;base64,${PNG.data}`, detail: 'auto' },
      ],
    },
  ])
})

test("takes over another provider's conversation without its reasoning", async () => {
  const other = await setup([{ text: 'Looking.', reasoning: 'Secret.', calls: [{ id: 'a', name: 'bash', args: {} }] }])
  const { ask, requests } = await setup([HI], OPENAI)
  await ask([saved(await other.ask())])
  expect(requests[0].input).toEqual([
    { type: 'message', role: 'assistant', content: 'Looking.' },
    { type: 'function_call', call_id: 'a', name: 'bash', arguments: '{}' },
  ])
})

test('marks a reply cut short, and does not replay reasoning that led nowhere', async () => {
  const cutShort = reply([REASONING], { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } })
  const { ask, requests } = await setup([cutShort, HI], { ...OPENAI, maxTokens: 16 })
  const first = await ask()
  await ask([saved(first), user('Go on')])
  expect(first.truncated).toBe(true)
  expect(requests[1]).toMatchObject({ max_output_tokens: 16, input: [{ role: 'user' }] })
})

test.each([
  ['reasoning', 'Your organization must be verified to generate reasoning summaries.', 'reasoning.summary'],
  ['include', 'Encrypted content is not supported with this model.', 'include'],
  ['temperature', "Unsupported parameter: 'temperature' is not supported with this model.", 'temperature'],
])('does without %s when it is refused', async (name, message, param) => {
  const { ask, requests } = await setup([refuse(400, { error: { message, param } }), HI], { ...OPENAI, temperature: 0 })
  await ask()
  expect(requests[1]).toEqual({ ...requests[0], [name]: undefined })
})

test('drops reasoning that the server can no longer decrypt', async () => {
  const error = {
    message: 'The encrypted content for item rs_1 could not be verified.',
    code: 'invalid_encrypted_content',
  }
  const { ask, requests } = await setup([reply([REASONING, CALL]), refuse(400, { error }), HI], OPENAI)
  await ask([saved(await ask())])
  expect(requests[2].input).toMatchObject([{ type: 'function_call' }])
})

test.each([
  [
    'overflow',
    event('response.failed', { response: { error: { code: 'context_length_exceeded', message: 'Too long.' } } }),
  ],
  ['quota', event('error', { code: 'insufficient_quota', message: 'No credit.' })],
  ['rejected', event('response.incomplete', { response: { incomplete_details: { reason: 'content_filter' } } })],
])('reports a failure inside the stream as %s', async (kind, bytes) => {
  const { ask } = await setup([raw(bytes)], OPENAI)
  await expect(ask()).rejects.toMatchObject({ kind })
})

test('asks again when the stream ends before the response does', async () => {
  const { ask, seen } = await setup([raw(itemEvents(CALL, 0)), HI], OPENAI)
  expect(await ask()).toMatchObject({ text: 'Hi', calls: [] })
  expect(seen('retry')).toHaveLength(1)
})
