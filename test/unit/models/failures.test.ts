import { once } from 'node:events'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ModelError } from '../../../src/core/model'
import { chunk, frame, sendJson, startStream } from '../../support/mock-model'
import { connect, DONE, raw, refuse, STOP, setup, stoppedServer } from './harness'

const HALF_CALL = chunk({ tool_calls: [{ index: 0, id: 'a', function: { name: 'bash', arguments: '{"comm' } }] })
const always = (step) => Array(9).fill(step)

describe('a failure that will not pass is not retried', () => {
  test.each([
    ['auth', 401, { error: { message: 'Incorrect API key provided' } }],
    ['auth', 400, [{ error: { message: 'API key not valid. Please pass a valid API key.' } }]],
    ['auth', 403, { detail: 'Forbidden' }],
    ['quota', 429, { error: { message: 'You exceeded your current quota', code: 'insufficient_quota' } }],
    ['quota', 402, { error: { message: 'Insufficient Balance' } }],
    ['unknownModel', 404, { error: { message: 'The model `gpt-9` does not exist', code: 'model_not_found' } }],
    ['unknownModel', 404, { error: "model 'qwen9' not found" }],
    ['unknownModel', 400, { error: { message: 'x/y is not a valid model ID' } }],
    ['rejected', 400, { object: 'error', message: 'gemma does not support tools' }],
  ])('%s: %i %j', async (kind, status, body) => {
    const { ask, requests } = await setup(always(refuse(status, body)))
    const error = await ask().catch((reason) => reason)
    expect(error).toBeInstanceOf(ModelError)
    expect(error.kind).toBe(kind)
    expect(JSON.stringify(body)).toContain(`"${error.message.split(`answered ${status}: `)[1]}"`)
    expect(requests).toHaveLength(1)
  })

  test.each([
    ['Your input exceeds the context window of this model.', undefined],
    ["This model's maximum context length is 65536 tokens. Reduce the messages or max_tokens.", 65536],
    ['prompt is too long: 210000 tokens > 200000 maximum', 200_000],
    ['The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).', 1_048_576],
    ['The number of tokens to keep from the initial prompt is greater than the context length', undefined],
    ['prompt token count of 70000 exceeds the limit of 64000', 64_000],
    [{ error: { message: 'Too large', type: 'exceed_context_size_error', n_prompt_tokens: 5000, n_ctx: 4096 } }, 4096],
  ])('overflow: %j', async (body, contextWindow) => {
    const { ask, requests } = await setup(always(refuse(400, body)), { maxTokens: 99 })
    await expect(ask()).rejects.toMatchObject({ kind: 'overflow', contextWindow })
    expect(requests).toHaveLength(1)
  })

  test('a local server that is not running', async () => {
    const baseUrl = (await stoppedServer()).replace('127.0.0.1', 'localhost')
    const { ask, events } = connect({ baseUrl })
    await expect(ask()).rejects.toMatchObject({
      kind: 'unreachable',
      message: expect.stringContaining('is not running at localhost:'),
    })
    expect(events).toEqual([])
  })

  test('a base URL without a scheme', async () => {
    const { ask, model } = connect({ baseUrl: 'nonsense' })
    await expect(ask()).rejects.toMatchObject({ kind: 'unreachable', message: expect.stringContaining('"nonsense"') })
    expect(await model.contextWindow()).toBeUndefined()
  })

  test('a web page in place of an API', async () => {
    const { ask } = await setup([
      (_body, response) => void response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
    ])
    await expect(ask()).rejects.toThrow('Check the base URL')
  })

  test('a redirect, which is named and not followed', async () => {
    const { ask, requests } = await setup([refuse(308, {}, { location: '/v2/chat/completions' }), 'Hi'])
    await expect(ask()).rejects.toThrow('moved to /v2/chat/completions')
    expect(requests).toHaveLength(1)
  })

  test('a reply of the wrong shape', async () => {
    const { ask } = await setup([raw(chunk({ tool_calls: 7 }) + STOP)])
    await expect(ask()).rejects.toMatchObject({
      kind: 'rejected',
      message: expect.stringContaining('not be understood'),
    })
  })

  test('a content filter', async () => {
    const { ask } = await setup([{ text: 'So', finish: 'content_filter' }])
    await expect(ask()).rejects.toMatchObject({ kind: 'rejected', message: expect.stringContaining('content filter') })
  })
})

describe('a failure that may pass is retried, then shown', () => {
  const page = '<html><title>502 Bad Gateway</title><body>nginx</body></html>'

  test.each([
    ['a rate limit', refuse(429, 'Rate limit reached; see the billing page'), 'Rate limit reached'],
    [
      'a quota that is only for the minute',
      refuse(429, 'You exceeded your current quota. Please retry in 9.5s.'),
      'retry in',
    ],
    ['an overloaded server', refuse(503, 'Overloaded'), 'answered 503: Overloaded'],
    ["a gateway's error page", (_body, response) => void response.writeHead(502).end(page), /: 502 Bad Gateway$/],
    [
      'an upstream error',
      refuse(502, { error: { message: 'Provider returned error', metadata: { raw: 'GPU lost' } } }),
      'GPU lost',
    ],
    ['an error after some text', raw(chunk({ content: 'So' }) + frame({ error: { message: 'GPU lost' } })), 'GPU lost'],
    ['an error event', raw(`event: error\n${frame('GPU lost')}`), 'GPU lost'],
    ['an error field', raw('error: {"code":500,"message":"GPU lost"}\n\n'), 'GPU lost'],
    [
      'an error as the body of a 200',
      (_body, response) => void sendJson(response, 200, { error: 'GPU lost' }),
      'GPU lost',
    ],
    ['an error as the finish reason', raw(chunk({ content: 'So' }, 'error') + DONE), 'broke off'],
    ['an empty stream', raw(''), 'before the reply was complete'],
    ['a stream of only an end marker', raw(DONE), 'before the reply was complete'],
    ['text without a finish reason', raw(chunk({ content: 'So' })), 'before the reply was complete'],
    ['half a call and an end marker', raw(HALF_CALL + DONE), 'before the reply was complete'],
    ['half an event', raw(HALF_CALL.slice(0, 40)), 'garbled or cut off'],
    [
      'a dropped connection',
      (_body, response) => void startStream(response).write(HALF_CALL, () => response.destroy()),
      'ECONNRESET',
    ],
  ])('%s', async (_name, step, words) => {
    const { ask, requests, seen } = await setup(always(step))
    await expect(ask()).rejects.toMatchObject({ kind: 'transient', message: expect.stringMatching(words) })
    expect(requests).toHaveLength(5)
    expect(seen('retry')).toMatchObject(
      [2, 3, 4, 5].map((attempt) => ({ attempt, attempts: 5, reason: expect.stringMatching(words) })),
    )
  })

  test('the reply after a retry has nothing of the failed attempt', async () => {
    const { ask, requests } = await setup([raw(chunk({ content: 'So' }) + HALF_CALL), 'Hi'])
    expect(await ask()).toMatchObject({ text: 'Hi', calls: [] })
    expect(requests[1]).toEqual(requests[0])
  })

  test('the waits double', async () => {
    const { ask, seen } = await setup([...Array(3).fill(refuse(500, 'Oops')), 'Hi'], { retryDelayMs: 8 })
    await ask()
    expect(seen('retry').map(({ delayMs }) => Math.floor(Math.log2(delayMs)))).toEqual([3, 4, 5])
  })

  test.each([
    [{ 'retry-after': '90' }, 90_000],
    [{ 'retry-after': '91', 'retry-after-ms': '90500' }, 90_500],
    [{ 'retry-after': 'Thu, 01 Jan 2026 00:01:00 GMT' }, 60_000],
  ])('the wait follows %j, and can be cancelled', async (headers, delayMs) => {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date('2026-01-01T00:00:00Z') })
    onTestFinished(() => void vi.useRealTimers())
    const { ask, events, requests } = await setup(always(refuse(429, 'Slow down', headers)))
    const stop = new AbortController()
    const onEvent = () => setImmediate(() => stop.abort('stopped'))
    await expect(ask(undefined, { signal: stop.signal, onEvent })).rejects.toBe('stopped')
    expect(events).toMatchObject([{ type: 'retry', delayMs }])
    expect(requests).toHaveLength(1)
  })

  test('a wait of an hour is reported instead', async () => {
    const { ask } = await setup([refuse(429, 'Slow down.', { 'retry-after': '3600' })])
    await expect(ask()).rejects.toThrow('Slow down. It asks for a wait of 60 minutes.')
  })
})

describe('the key', () => {
  const apiKey = 'sk-0123456789abcdef'

  test.each([
    refuse(401, `Bad key ${apiKey}`),
    refuse(500, `Bad key ${apiKey}`),
    raw(frame({ error: `Bad key ${apiKey}` })),
  ])('is in no message, even if the server repeats it (%#)', async (step) => {
    const { ask, events } = await setup(always(step), { apiKey })
    const { message } = await ask().catch((error) => error)
    expect(message).toContain('Bad key [API key]')
    expect(JSON.stringify(events)).not.toContain(apiKey)
  })

  test('is refused without being shown if it could not be a header', async () => {
    const { ask } = await setup([], { apiKey: `${apiKey}\nmore` })
    await expect(ask()).rejects.toMatchObject({ kind: 'auth', message: expect.not.stringContaining(apiKey) })
  })
})

describe('silence and cancellation', () => {
  const MINUTE = 60_000

  /** A request that the test answers by hand, under a clock that the test turns. */
  async function pending(options?: object, signal?: AbortSignal) {
    let arrive: (response) => void
    let hear: () => void
    const arrived = new Promise((resolve) => (arrive = resolve))
    const client = await setup([(_body, response) => arrive(response), 'Again'], options)
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    const reply = client.ask(undefined, { signal, onEvent: () => hear?.() })
    const response = await arrived
    const say = (content: string) =>
      new Promise<void>((resolve) => {
        hear = resolve
        if (!response.headersSent) startStream(response)
        response.write(chunk({ content }))
      })
    return { ...client, reply, response, say }
  }

  test('pauses beyond 300 s are borne if the timeout allows, however long they add up to', async () => {
    const { reply, response, say } = await pending({ timeoutMs: 10 * MINUTE })
    for (const word of ['a', 'b', 'c']) {
      vi.advanceTimersByTime(9 * MINUTE)
      await say(word)
    }
    response.end(STOP)
    expect((await reply).text).toBe('abc')
  })

  test.each([
    ['before', []],
    ['during', ['So']],
  ])('silence %s the reply ends the attempt', async (_when, words) => {
    const { reply, response, say, seen } = await pending({ timeoutMs: 20 * MINUTE })
    for (const word of words) await say(word)
    vi.advanceTimersByTime(20 * MINUTE)
    await once(response, 'close')
    expect((await reply).text).toBe('Again')
    expect(seen('retry')).toMatchObject([{ reason: 'The model sent nothing for 1200 s.' }])
  })

  test.each([
    ['before', []],
    ['during', ['So']],
  ])('cancelling %s the reply closes the connection', async (_when, words) => {
    const stop = new AbortController()
    const { reply, response, say, seen } = await pending({}, stop.signal)
    for (const word of words) await say(word)
    stop.abort('stopped')
    await Promise.all([expect(reply).rejects.toBe('stopped'), once(response, 'close')])
    expect(seen('retry')).toEqual([])
  })

  test('nothing is sent once cancelled', async () => {
    const { ask, requests } = await setup(['Hi'])
    await expect(ask(undefined, { signal: AbortSignal.abort('stopped') })).rejects.toBe('stopped')
    expect(requests).toEqual([])
  })
})
