import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { Message } from '../../../src/core/model'
import { chunk, MODEL, sendJson } from '../../support/mock-model'
import { connect, listen, PNG, raw, refuse, result, STOP, saved, setup, TOOLS, user } from './harness'

const calling = (...ids: string[]): Message => ({
  role: 'assistant',
  text: '',
  calls: ids.map((id) => ({ id, name: 'bash', arguments: '{}' })),
})
const IMAGE_PART = { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG.data}` } }

test('sends the conversation and tools, and no temperature or output cap', async () => {
  const { ask, requests } = await setup(['Hi'])
  await ask([user('List'), calling('a'), result('a', 'x.ts')])
  expect(requests[0]).toEqual({
    model: MODEL,
    stream: true,
    stream_options: { include_usage: true },
    tools: TOOLS.map((tool) => ({ type: 'function', function: tool })),
    messages: [
      { role: 'system', content: 'Be brief.' },
      { role: 'user', content: 'List' },
      {
        role: 'assistant',
        content: null,
        tool_calls: [{ id: 'a', type: 'function', function: { name: 'bash', arguments: '{}' } }],
      },
      { role: 'tool', tool_call_id: 'a', content: 'x.ts' },
    ],
  })
})

test('sends a temperature and an output cap that are set', async () => {
  const { ask, requests } = await setup(['Hi'], { temperature: 0, maxTokens: 99 })
  await ask()
  expect(requests[0]).toMatchObject({ temperature: 0, max_tokens: 99 })
})

test('leaves out what strict servers refuse: empty tool lists and replies, and half a surrogate pair', async () => {
  const { ask, requests } = await setup(['Hi'])
  await ask([user('😀😀'.slice(0, 3)), calling()], { tools: [], system: '' })
  expect(requests[0].messages).toEqual([{ role: 'user', content: '😀\uFFFD' }])
  expect(requests[0]).not.toHaveProperty('tools')
})

test.each(['chat', 'responses'])(
  'each request extends the last, byte for byte, even after a reload (%s)',
  async (api) => {
    const bodies: string[] = []
    const port = await listen(
      createServer(async (request, response) => {
        bodies.push(await text(request))
        sendJson(response, 400, {})
      }),
    )
    const options = { baseUrl: `http://127.0.0.1:${port}/v1`, api }
    const words = fc.string({ unit: 'binary' })
    const images = fc.subarray([PNG, { mediaType: 'image/x-icon', data: 'AA==' }])
    const step = fc.oneof(
      fc.tuple(words, images).map(([said, shown]) => [user(said, ...shown)]),
      fc
        .tuple(words, images)
        .map(([said, shown]) => [calling('a', 'b'), result('a', said, ...shown), result('b', said)]),
    )
    const property = fc.asyncProperty(
      fc.array(fc.tuple(step, fc.boolean()), { minLength: 2, maxLength: 5 }),
      async (steps) => {
        let client = connect(options)
        let messages: Message[] = []
        let previous = ''
        for (const [added, reload] of steps) {
          messages = [...messages, ...added]
          if (reload) [client, messages] = [connect(options), JSON.parse(JSON.stringify(messages))]
          await expect(client.ask(messages)).rejects.toMatchObject({ kind: 'rejected' })
          const body = bodies.pop()
          expect(JSON.parse(body).model).toBe(MODEL)
          expect(body.slice(0, previous.length)).toBe(previous)
          previous = body.slice(0, -']}'.length)
        }
      },
    )
    await fc.assert(property, { seed: 1, numRuns: 30 })
  },
)

describe('reasoning', () => {
  const SIGNATURE = { google: { thought_signature: 'c2ln' } }
  const signed = raw(
    chunk({ reasoning_content: 'Plan.' }) +
      chunk({
        tool_calls: [
          { id: 'a', function: { name: 'bash', arguments: '{}' }, extra_content: SIGNATURE },
          { id: 'b', function: { name: 'bash', arguments: '{}' } },
        ],
      }) +
      STOP,
  )

  test.each(['reasoning_content', 'reasoning'])('goes back whole in the field it came in: %s', async (field) => {
    const stream = chunk({ [field]: 'One, ' }) + chunk({ [field]: 'two.' }) + chunk({ content: 'Hi' }) + STOP
    const { ask, requests } = await setup([raw(stream), 'Bye'])
    await ask([saved(await ask()), user('More')])
    expect(requests[1].messages[1]).toEqual({ role: 'assistant', content: 'Hi', [field]: 'One, two.' })
  })

  test('goes back in think tags if it came in them', async () => {
    const { ask, requests } = await setup(['<think>Plan.</think>\n\nHi', 'Bye'])
    await ask([saved(await ask())])
    expect(requests[1].messages[1].content).toBe('<think>Plan.</think>\n\nHi')
  })

  test('in signed blocks is put together again', async () => {
    const encrypted = { type: 'reasoning.encrypted', index: 0, data: 'x' }
    const pieces = [{ text: 'One, ' }, { text: 'two.' }, { signature: 'sig' }, { text: 'Next.' }, encrypted, encrypted]
    const stream = pieces.map((piece) => chunk({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...piece }] }))
    const { ask, requests } = await setup([raw(stream.join('') + chunk({ content: 'Hi' }) + STOP), 'Bye'])
    await ask([saved(await ask())])
    expect(requests[1].messages[1].reasoning_details).toEqual([
      { type: 'reasoning.text', index: 0, text: 'One, two.', signature: 'sig' },
      { type: 'reasoning.text', index: 0, text: 'Next.' },
      encrypted,
      encrypted,
    ])
  })

  test("keeps a call's signature through a reload and a change of the call's id", async () => {
    const { ask, requests, baseUrl } = await setup([signed, 'Bye'])
    const message = saved(await ask())
    message.calls[0].id = 'renamed'
    await connect({ baseUrl }).ask([message])
    expect(requests[1].messages[1].tool_calls.map((call) => call.extra_content)).toEqual([SIGNATURE, undefined])
  })

  test('goes to no other server, and to no other model', async () => {
    const first = await setup([signed, 'Bye'])
    const second = await setup(['Bye'])
    const message = saved(await first.ask())
    await second.ask([message])
    await connect({ baseUrl: first.baseUrl, model: 'another' }).ask([message])
    expect(JSON.stringify([second.requests[0], first.requests[1]])).not.toMatch(/Plan|c2ln/)
  })

  test("is stored without the password of the server's URL", async () => {
    const { baseUrl } = await setup([signed])
    const { replay } = await connect({ baseUrl: baseUrl.replace('//', '//me:secret@') }).ask()
    expect(replay.origin).toBe(`${MODEL} at ${baseUrl}/chat/completions`)
  })

  test('stays out when replay is off, though signatures still go back', async () => {
    const { ask, requests } = await setup([signed, 'Bye'], { replayReasoning: false })
    await ask([saved(await ask())])
    expect(requests[1].messages[1]).not.toHaveProperty('reasoning_content')
    expect(requests[1].messages[1].tool_calls[0].extra_content).toEqual(SIGNATURE)
  })

  test('is left out for good once a server refuses it', async () => {
    const refusal = refuse(400, "'messages.1' : property 'reasoning_content' is unsupported")
    const { ask, requests } = await setup([signed, refusal, 'One', 'Two'])
    const messages = [saved(await ask())]
    await ask(messages)
    await ask(messages)
    expect(requests.slice(1).map((body) => body.messages[1].reasoning_content)).toEqual(['Plan.', undefined, undefined])
  })

  test.each([
    'Missing `reasoning_content` field in the assistant message at message index 1.',
    'The `reasoning_content` in the thinking mode must be passed back to the API.',
    'thinking is enabled but reasoning_content is missing in assistant tool call message at index 1',
  ])("is blank on another model's messages when a server says: %s", async (complaint) => {
    const { ask, requests } = await setup([refuse(400, complaint), 'Hi'])
    await ask([calling('a'), result('a', 'ok')])
    expect(requests[1].messages[1].reasoning_content).toBe(' ')
  })
})

describe('refused parameters', () => {
  const unsupported = (param: string) => refuse(400, { error: { message: `Unsupported parameter: '${param}'`, param } })

  test('are replaced or dropped one by one, and remembered', async () => {
    const { ask, requests, seen } = await setup(
      [
        refuse(
          400,
          "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        ),
        unsupported('temperature'),
        refuse(422, { detail: [{ loc: ['body', 'stream_options'], msg: 'Extra inputs are not permitted' }] }),
        'One',
        'Two',
      ],
      { temperature: 0.2, maxTokens: 99 },
    )
    expect([(await ask()).text, (await ask()).text]).toEqual(['One', 'Two'])
    expect(Object.keys(requests[3])).toEqual(['model', 'stream', 'max_completion_tokens', 'tools', 'messages'])
    expect(requests[4]).toEqual(requests[3])
    expect(seen('warning')).toMatchObject([{ text: expect.stringContaining('temperature') }])
    expect(seen('retry')).toEqual([])
  })

  test('are not remembered when dropping them did not help', async () => {
    const script = [unsupported('temperature'), unsupported('temperature'), 'Hi']
    const { ask, requests, seen } = await setup(script, { temperature: 1 })
    await expect(ask()).rejects.toMatchObject({ kind: 'rejected' })
    await ask()
    expect(requests.map((body) => body.temperature)).toEqual([1, undefined, 1])
    expect(seen('warning')).toEqual([])
  })
})

describe('images', () => {
  const imageCount = (body) => JSON.stringify(body).split('data:image').length - 1

  test("in tool results follow the step's last result", async () => {
    const { ask, requests } = await setup(['Hi'])
    await ask([user('See', PNG), calling('a', 'b'), result('a', 'shot.png', PNG), result('b', 'ok'), user('Well?')])
    const { messages } = requests[0]
    expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'tool', 'user', 'user'])
    expect(messages[1].content).toEqual([{ type: 'text', text: 'See' }, IMAGE_PART])
    expect(messages[5].content).toEqual([{ type: 'text', text: 'From the result of call a:' }, IMAGE_PART])
  })

  test('in a format that no model reads become a note', async () => {
    const { ask, requests } = await setup(['Hi'])
    await ask([user('See', { mediaType: 'image/x-icon', data: 'AA==' })])
    expect(requests[0].messages[1].content).toMatch(/^See\n\[An image \(image\/x-icon\) was left out/)
  })

  test.each([
    [400, 'Invalid content type. image_url is only supported by certain models.'],
    [400, 'Failed to deserialize the JSON body: messages[1]: unknown variant `image_url`, expected `text`'],
    [404, 'No endpoints found that support image input'],
    [500, 'image input is not supported - hint: if this is unexpected, you may need to provide the mmproj'],
  ])('become notes for good when a model answers %i %s', async (status, complaint) => {
    const { ask, requests, seen } = await setup([refuse(status, complaint), 'One', 'Two'])
    await ask([calling('a'), result('a', 'shot.png', PNG)])
    await ask([user('Another', { ...PNG, data: 'AAAA' })])
    expect(requests.map(imageCount)).toEqual([1, 0, 0])
    expect(requests[1].messages.at(-1)).toMatchObject({ role: 'tool', content: expect.stringContaining('left out') })
    expect(seen('warning')).toHaveLength(1)
  })

  test.each(['The image data you provided does not represent a valid image.', 'Could not process image'])(
    'are still sent after a broken one, of which the server says: %s',
    async (complaint) => {
      const { ask, requests } = await setup([refuse(400, complaint), 'One', 'Two'])
      await ask([user('Broken', PNG)])
      await ask([user('Broken', PNG), user('Good', { ...PNG, data: 'AAAA' })])
      expect(requests.map(imageCount)).toEqual([1, 0, 1])
    },
  )
})
