import { expect, test } from 'vitest'
import { listModels } from '../../../src/models/discovery'
import { presetFor, presetNamed } from '../../../src/models/presets'
import { frame, MODEL } from '../../support/mock-model'
import { raw, refuse, result, serve, setup, user } from './harness'
import { says, text } from './messages-stream'

const call = (id) => ({ id, name: 'bash', arguments: '{}' })
const foreign = (...ids) => [
  user('Go'),
  { role: 'assistant', text: '', calls: ids.map(call) },
  ...ids.map((id) => result(id, 'Done')),
]
const usage = { input_tokens: 10, output_tokens: 1 }
const COMPLETED = raw(frame({ type: 'response.completed', response: { status: 'completed', output: [], usage } }))

test.each([
  ['gemini', 'low', { reasoning_effort: 'low' }],
  ['ollama', 'none', { reasoning_effort: 'none' }],
  ['deepseek', 'high', { thinking: { type: 'enabled' }, reasoning_effort: 'high' }],
  ['deepseek', 'none', { thinking: { type: 'disabled' } }],
  ['mimo', 'high', { thinking: { type: 'enabled' } }],
  ['openrouter', 'xhigh', { reasoning: { effort: 'xhigh' } }],
  ['deepseek', undefined, {}],
])('%s is told the effort %s in its own way', async (id, effort, expected) => {
  const { ask, requests } = await setup(['OK'], { like: presetNamed(id), effort })
  await ask()
  const { thinking, reasoning, reasoning_effort } = requests[0]
  expect({ thinking, reasoning, reasoning_effort }).toEqual(expected)
})

test.each([
  ['chat', 'Unrecognized request argument supplied: reasoning_effort', 'OK'],
  ['chat', '"llama3" does not support thinking', 'OK'],
  ['responses', "Unsupported parameter: 'reasoning.effort' is not supported with this model.", COMPLETED],
  ['messages', 'This model does not support the effort parameter.', says([text('OK')])],
])('%s does without an effort that is refused, and says so: %s', async (api, complaint, reply) => {
  const { ask, requests, seen } = await setup([refuse(400, complaint), reply], { api, effort: 'high' })
  await ask()
  expect(requests.map((body) => JSON.stringify(body).includes('"high"'))).toEqual([true, false])
  expect(seen('warning')).toMatchObject([{ text: expect.stringContaining('effort') }])
})

test.each([
  ['anthropic/claude', { type: 'ephemeral' }],
  ['openai/gpt', undefined],
])('OpenRouter is asked to cache %s with %j', async (model, expected) => {
  const { ask, requests } = await setup(['OK'], { like: presetNamed('openrouter'), model })
  await ask()
  expect(requests[0].cache_control).toEqual(expected)
})

test("Gemini takes another model's calls, and its thinking counts as output", async () => {
  const unsigned = refuse(400, [
    { error: { message: 'Function call is missing a thought_signature in functionCall parts.' } },
  ])
  const reply = { text: 'OK', usage: { prompt_tokens: 100, completion_tokens: 5, total_tokens: 305 } }
  const { ask, requests } = await setup([unsigned, reply])
  expect((await ask(foreign('a', 'b'))).usage.output).toBe(205)
  expect(requests[1].messages[2].tool_calls.map((each) => each.extra_content?.google)).toEqual([
    { thought_signature: 'skip_thought_signature_validator' },
    undefined,
  ])
})

test.each([
  ['chat', "Invalid 'messages[2].tool_calls[0].id': string too long. Expected a string with maximum length 40", 'OK'],
  ['chat', 'Tool call id was toolu_1 but must be a-z, A-Z, 0-9, with a length of 9.', 'OK'],
  ['responses', "Invalid 'input[1].call_id': string too long. Expected a string with maximum length 64", COMPLETED],
])('%s gets plain call ids once it refuses others: %s', async (api, complaint, reply) => {
  const { ask, requests } = await setup([refuse(400, complaint), reply], { api })
  await ask(foreign('toolu_1', 'x'.repeat(70)))
  const ids = [...JSON.stringify(requests[1]).matchAll(/id":"(.*?)"/g)].map(([, id]) => id)
  expect(ids.join(' ')).toMatch(/^([a-z\d]{9}) (?!\1)([a-z\d]{9}) \1 \2$/i)
})

test('a ChatGPT plan gets its tools in a namespace, no temperature or cap, and no price', async () => {
  const credential = { kind: 'chatgpt', token: async () => 'plan' }
  const options = { credential, temperature: 0, maxTokens: 9, price: { input: 1, output: 1 } }
  const { ask, requests } = await setup([COMPLETED], options)
  expect((await ask(foreign('a'))).usage).toEqual({ input: 10, cached: 0, output: 1 })
  expect(requests[0]).toMatchObject({
    store: false,
    stream: true,
    instructions: 'Be brief.',
    tools: [{ type: 'namespace', name: 'tiller', tools: [{ name: 'read_file' }, { name: 'bash' }] }],
    input: [{ role: 'user' }, { type: 'function_call', namespace: 'tiller' }, { type: 'function_call_output' }],
  })
  expect(JSON.stringify(requests[0])).not.toMatch(/temperature|max_output_tokens|"system"/)
})

test("a ChatGPT plan lists only the models that it shows, and the plan's limit is not retried", async () => {
  const credential = { kind: 'chatgpt', token: async () => 'plan' }
  const models = [
    { slug: 'shown', visibility: 'list' },
    { slug: 'hidden', visibility: 'hide' },
  ]
  const limit = refuse(429, { error: { code: 'subscription_sharing_usage_limit_exceeded' } })
  const { ask, baseUrl } = await setup([limit], { credential }, { routes: { '/v1/models': { models } } })
  expect(await listModels({ baseUrl, credential })).toEqual([{ id: 'shown' }])
  await expect(ask()).rejects.toMatchObject({ kind: 'quota' })
})

test.each([
  ['chat', 'OK'],
  ['responses', COMPLETED],
  ['messages', says([text('OK')])],
])('%s asks for a token each time, and for a fresh one after a 401', async (api, reply) => {
  const rejections = []
  const token = async (_signal, rejected) => {
    rejections.push(rejected)
    return rejections.some(Boolean) ? 'fresh' : 'stale'
  }
  const { ask } = await setup([reply, reply], { api, credential: { kind: 'oidc', token } }, { apiKey: 'fresh' })
  await ask()
  await ask()
  expect(rejections).toEqual([undefined, 'stale', undefined])
})

test('a second 401 is final, and a token is kept out of the error', async () => {
  const tokens = ['token-1', 'token-2', 'token-3']
  const credential = { kind: 'oidc', token: async () => tokens.shift() }
  const { ask } = await setup([refuse(401, 'Bad token-1'), refuse(401, 'Bad token-2')], { credential })
  await expect(ask()).rejects.toMatchObject({ kind: 'auth', message: expect.stringContaining('Bad [API key]') })
  expect(tokens).toEqual(['token-3'])
})

test("Anthropic's list tells the window, and Azure's missing deployment is an unknown model", async () => {
  const { baseUrl } = await serve([], { routes: { '/v1/models': { data: [{ id: MODEL, max_input_tokens: 9000 }] } } })
  expect(await listModels({ baseUrl, api: 'messages' })).toEqual([{ id: MODEL, contextWindow: 9000 }])
  const { ask } = await setup([refuse(404, { error: { code: 'DeploymentNotFound' } })], { api: 'responses' })
  await expect(ask()).rejects.toMatchObject({ kind: 'unknownModel' })
})

test.each([
  ['https://acme.openai.azure.com/openai/v1', 'azure'],
  ['https://token-plan-sgp.xiaomimimo.com/v1', 'mimo'],
  ['http://acme.openai.azure.com/openai/v1', undefined],
  ['https://acme.openai.azure.com.example/v1', undefined],
])('%s is the preset %s', (url, id) => {
  expect(presetFor(url)?.id).toBe(id)
})
