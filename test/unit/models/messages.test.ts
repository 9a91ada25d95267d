import Anthropic from '@anthropic-ai/sdk'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withCost } from '../../../src/models/cost'
import { MODEL, sendJson } from '../../support/mock-model'
import { PNG, raw, refuse, result, saved, setup, TOOLS, user } from './harness'
import { event, eventsOf, says, text, thinking, toolUse } from './messages-stream'

const API = { api: 'messages' }
const MARK = { cache_control: { type: 'ephemeral' } }
const OK = says([text('OK')])
const problem = (type, message) => ({ type: 'error', error: { type, message } })
const invalid = (message) => refuse(400, problem('invalid_request_error', message))
const calling = (...ids) => ({
  role: 'assistant',
  text: '',
  calls: ids.map((id) => ({ id, name: 'bash', arguments: '{}' })),
})

test('asks with its headers, one turn for all results, images, and three cache breakpoints', async () => {
  let asked = {}
  const step = (body, response, { url, headers }) => {
    asked = { url, headers }
    OK(body, response)
  }
  const { ask, requests } = await setup([step], { ...API, apiKey: 'sk-ant' })
  await ask([user('Look', PNG), calling('a', 'b'), result('a', 'Shot', PNG), result('b', ''), user('Go on')])
  const image = { type: 'image', source: { type: 'base64', media_type: PNG.mediaType, data: PNG.data } }
  expect(asked).toMatchObject({
    url: '/v1/messages',
    headers: { 'x-api-key': 'sk-ant', 'anthropic-version': '2023-06-01' },
  })
  expect(requests[0]).toEqual({
    model: MODEL,
    stream: true,
    max_tokens: 32_000,
    tools: TOOLS.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
    system: [{ ...text('Be brief.'), ...MARK }],
    messages: [
      { role: 'user', content: [text('Look'), { ...image, ...MARK }] },
      { role: 'assistant', content: [toolUse('a', 'bash', {}), toolUse('b', 'bash', {})] },
      {
        role: 'user',
        content: [
          { type: 'tool_result', tool_use_id: 'a', content: [text('Shot'), image] },
          { type: 'tool_result', tool_use_id: 'b', content: '' },
          { ...text('Go on'), ...MARK },
        ],
      },
    ],
  })
})

test('a single question without tools writes nothing to the cache', async () => {
  const { ask, requests } = await setup([OK], API)
  await ask(undefined, { tools: [] })
  expect(JSON.stringify(requests[0])).not.toContain('cache_control')
})

test("reads any reply as Anthropic's SDK does, and sends it back block for block", async () => {
  const { ask, script, requests, baseUrl } = await setup([], API)
  const sdk = new Anthropic({ baseURL: baseUrl, apiKey: 'unused', authToken: null })
  const words = fc.string({ unit: 'grapheme', minLength: 1 }).filter((each) => each.trim() !== '')
  const block = fc.oneof(
    words.map(text),
    fc.tuple(fc.string(), words).map(([said, signature]) => thinking(said, signature)),
    words.map((data) => ({ type: 'redacted_thinking', data })),
    fc.tuple(fc.uuid(), fc.option(words)).map(([id, command]) => toolUse(id, 'bash', command ? { command } : {})),
  )
  const property = fc.asyncProperty(fc.array(block, { maxLength: 4 }), async (middle) => {
    const step = says([thinking('First', 'sig'), ...middle, text('Last')])
    script.push(step, step, OK)
    const { content } = await sdk.messages.stream({ model: MODEL, max_tokens: 9, messages: [] }).finalMessage()
    const reply = await ask()
    await ask([user('Hello'), saved(reply), ...reply.calls.map(({ id }) => result(id, 'Done')), user('More')])
    expect(requests.at(-1).messages[1].content).toEqual(content)
    expect(reply.text).toBe(content.flatMap((each) => each.text ?? []).join('\n\n'))
  })
  await fc.assert(property, { seed: 11, numRuns: 25 })
})

test('streams thinking, text and arguments, and prices cache reads and writes', async () => {
  const usage = { input_tokens: 100, cache_read_input_tokens: 1000, cache_creation_input_tokens: 400 }
  const blocks = [thinking('Hmm.', 's'), text('Running.'), toolUse('t', 'bash', { command: 'ls' })]
  const price = { input: 10, cachedInput: 1, cacheWrite: 12.5, output: 50 }
  const { ask, streamed } = await setup([says(blocks, { usage, stop: 'tool_use' })], { ...API, price })
  expect((await ask()).usage).toEqual({ input: 1500, cached: 1000, output: 20, cost: 0.008 })
  expect(['reasoning', 'text', 'call'].map(streamed)).toEqual(['Hmm.', 'Running.', '{"command":"ls"}'])
})

test('the catalogue charges a quarter more for a write, and a tenth for a read', async () => {
  const at = { baseUrl: 'https://api.anthropic.com/v1', model: 'claude-sonnet-4-6' }
  const cost = async (part) => (await withCost({ input: 1000, cached: 0, output: 0, ...part }, at)).cost
  expect((await cost({ written: 1000 })) / (await cost({}))).toBeCloseTo(1.25)
  expect((await cost({ cached: 1000 })) / (await cost({}))).toBeCloseTo(0.1)
})

test('drops thinking that a compaction has unbound, once, and keeps what is thought later', async () => {
  const unbound = invalid(
    'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
  )
  const steps = [says([thinking('Old', 'a'), text('One')]), unbound, says([thinking('New', 'b'), text('Two')]), OK]
  const { ask, requests, seen } = await setup(steps, { ...API, effort: 'high' })
  const compacted = [user('Summary'), saved(await ask()), user('More')]
  await ask([...compacted, saved(await ask(compacted)), user('Again')])
  expect(requests.map((body) => JSON.stringify(body).match(/Old|New/g))).toEqual([null, ['Old'], null, ['New']])
  expect(requests[3].thinking.type).toBe('adaptive')
  expect(seen('warning')).toEqual([])
})

test('an older model gets a budget for thinking, within the cap that it states', async () => {
  const steps = [
    invalid('adaptive thinking is not supported on this model'),
    invalid('max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for old'),
    OK,
  ]
  const { ask, requests } = await setup(steps, { ...API, effort: 'high' })
  await ask()
  expect(requests[0]).toMatchObject({ thinking: { type: 'adaptive' }, output_config: { effort: 'high' } })
  expect(requests[2]).toMatchObject({ max_tokens: 8192, thinking: { type: 'enabled', budget_tokens: 6553 } })
  expect(requests[2].output_config).toBeUndefined()
})

test('thinking that was cut short is marked, and is not sent back alone', async () => {
  const { ask, requests } = await setup([says([thinking('Hm', '')], { stop: 'max_tokens' }), OK], API)
  const reply = await ask()
  await ask([user('Hello'), saved(reply), user('Go on')])
  expect(reply.truncated).toBe(true)
  expect(requests[1].messages).toMatchObject([{ role: 'user', content: [text('Hello'), text('Go on')] }])
})

test('reads a reply that was not streamed', async () => {
  const message = {
    type: 'message',
    content: [text('Hi'), toolUse('t', 'bash', { command: 'ls' })],
    stop_reason: 'tool_use',
  }
  const { ask } = await setup([(_body, response) => void sendJson(response, 200, message)], API)
  expect(await ask()).toMatchObject({ text: 'Hi', calls: [{ arguments: '{"command":"ls"}' }] })
})

test.each([
  ['an overload', refuse(529, problem('overloaded_error', 'Overloaded'))],
  [
    'an overload in mid-stream',
    raw(
      eventsOf([text('Half')])
        .slice(0, 4)
        .join('') + event(problem('overloaded_error', 'Overloaded')),
    ),
  ],
  [
    'a stream that ends early',
    raw(
      eventsOf([toolUse('t', 'bash', { command: 'rm' })])
        .slice(0, -2)
        .join(''),
    ),
  ],
])('asks again after %s', async (_name, step) => {
  const { ask, seen } = await setup([step, OK], API)
  expect(await ask()).toMatchObject({ text: 'OK', calls: [] })
  expect(seen('retry')).toHaveLength(1)
})

test.each([
  [{ kind: 'overflow', contextWindow: 200_000 }, invalid('prompt is too long: 210000 tokens > 200000 maximum')],
  [{ kind: 'overflow' }, invalid('input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000')],
  [{ kind: 'quota' }, invalid('Your credit balance is too low to access the Anthropic API.')],
  [{ kind: 'auth' }, refuse(401, problem('authentication_error', 'invalid x-api-key'))],
  [{ kind: 'unknownModel' }, refuse(404, problem('not_found_error', 'model: claude-9'))],
  [{ kind: 'rejected' }, invalid('max_tokens: something else')],
  [{ kind: 'rejected' }, says([], { stop: 'refusal' })],
])('stops at once with %j', async (expected, step) => {
  const { ask, requests } = await setup([step], API)
  await expect(ask()).rejects.toMatchObject(expected)
  expect(requests).toHaveLength(1)
})
