import { setImmediate as nextTick } from 'node:timers/promises'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { chunk, frame, sendJson, startStream } from '../../support/mock-model'
import { DONE, raw, STOP, setup } from './harness'

const fragment = (index, id, name, args) => chunk({ tool_calls: [{ index, id, function: { name, arguments: args } }] })
const cut = <T extends string | Buffer>(whole: T, at: number[]): T[] => {
  const points = [0, ...at.map((point) => point % (whole.length + 1)).sort((a, b) => a - b), whole.length]
  return points.slice(1).map((end, index) => whole.slice(points[index], end) as T)
}
const cuts = fc.array(fc.nat(), { maxLength: 12 })

test('streams reasoning, text and tool arguments as they come', async () => {
  const { ask, events } = await setup([
    raw(
      chunk({ reasoning_content: 'Hm.' }) +
        chunk({ content: 'Look' }) +
        chunk({ content: 'ing.' }) +
        fragment(0, 'a', 'bash', '{"command"') +
        fragment(0, undefined, undefined, ':"ls"}') +
        STOP,
    ),
  ])
  expect(await ask()).toMatchObject({
    text: 'Looking.',
    reasoning: 'Hm.',
    calls: [{ id: 'a', name: 'bash', arguments: '{"command":"ls"}' }],
    truncated: false,
  })
  expect(events).toEqual([
    { type: 'reasoning', delta: 'Hm.' },
    { type: 'text', delta: 'Look' },
    { type: 'text', delta: 'ing.' },
    { type: 'call', index: 0, name: 'bash', delta: '{"command"' },
    { type: 'call', index: 0, name: 'bash', delta: ':"ls"}' },
  ])
})

test('marks a reply that the output limit cut short', async () => {
  const { ask } = await setup([{ calls: [{ name: 'bash', args: '{"comm' }], finish: 'length' }])
  expect(await ask()).toMatchObject({ truncated: true, calls: [{ arguments: '{"comm' }] })
})

describe('tool call fragments', () => {
  const [ONE, TWO] = ['{"n":1}', '{"n":2}']
  const _ = undefined

  test.each([
    [
      'separates calls that share an index and have no ids',
      [
        [0, _, 'a', ONE],
        [0, _, 'a', TWO],
        [0, _, 'b', '{}'],
      ],
      [
        ['', 'a', ONE],
        ['', 'a', TWO],
        ['', 'b', '{}'],
      ],
    ],
    [
      'separates calls by id when there is no index',
      [
        [_, 'x', 'a', '{"n"'],
        [_, 'y', 'a', TWO],
        [_, 'x', _, ':1}'],
      ],
      [
        ['x', 'a', ONE],
        ['y', 'a', TWO],
      ],
    ],
    [
      'separates interleaved calls by index',
      [
        [0, 'x', 'a', ''],
        [1, 'y', 'b', ''],
        [0, _, _, ONE],
        [1, _, _, TWO],
      ],
      [
        ['x', 'a', ONE],
        ['y', 'b', TWO],
      ],
    ],
    [
      'separates calls that share an id',
      [
        [0, 'x', 'a', ONE],
        [1, 'x', 'a', TWO],
      ],
      [
        ['x', 'a', ONE],
        ['x', 'a', TWO],
      ],
    ],
    [
      'continues a call past a blank id and name',
      [
        [0, 'x', 'a', '{"n"'],
        [0, '', '', ':1}'],
      ],
      [['x', 'a', ONE]],
    ],
    [
      'continues a call whose id and name are repeated',
      [
        [0, 'x', 'a', '{"n"'],
        [0, 'x', 'a', ':1}'],
        [0, 'x', 'a', ''],
      ],
      [['x', 'a', ONE]],
    ],
    [
      'continues a call whose id changes with each piece',
      [
        [0, 'x', 'a', '{"n"'],
        [0, 'y', null, ':1}'],
      ],
      [['x', 'a', ONE]],
    ],
    [
      'continues a call whose index counts up with each piece',
      [
        [0, 'x', 'a', '{"n"'],
        [1, _, _, ':1}'],
      ],
      [['x', 'a', ONE]],
    ],
    [
      'joins a name that comes in pieces',
      [
        [0, 'x', 'read', ''],
        [0, _, '_file', ''],
        [0, _, _, ONE],
      ],
      [['x', 'read_file', ONE]],
    ],
    [
      'takes a name that comes after the id',
      [
        [0, 'x', _, _],
        [0, _, 'a', ONE],
      ],
      [['x', 'a', ONE]],
    ],
    ['turns arguments sent as an object into JSON text', [[0, 'x', 'a', { n: 1 }]], [['x', 'a', ONE]]],
    [
      'passes empty and broken arguments on as they are',
      [
        [0, 'x', 'a', ''],
        [1, 'y', 'a', '{n'],
      ],
      [
        ['x', 'a', ''],
        ['y', 'a', '{n'],
      ],
    ],
  ])('%s', async (_name, fragments, expected) => {
    const { ask } = await setup([raw(fragments.map((parts) => fragment(...parts)).join('') + STOP)])
    expect((await ask()).calls.map((call) => [call.id, call.name, call.arguments])).toEqual(expected)
  })

  test('any calls come out whole, whichever of index and id a server leaves out', async () => {
    const { ask, script } = await setup()
    const calls = fc.array(fc.record({ name: fc.constantFrom('a', 'b'), value: fc.string(), at: cuts }), {
      minLength: 1,
      maxLength: 4,
    })
    const indexes = fc.constantFrom(
      (n) => n,
      () => 0,
      () => undefined,
    )
    const property = fc.asyncProperty(calls, indexes, fc.boolean(), async (made, indexOf, hasIds) => {
      const expected = made.map(({ name, value }, n) => ({
        id: hasIds ? `id${n}` : '',
        name,
        arguments: JSON.stringify({ value }),
      }))
      const frames = expected.flatMap((call, n) =>
        cut(call.arguments, made[n].at).map((piece, k) =>
          k ? fragment(indexOf(n), '', _, piece) : fragment(indexOf(n), call.id, call.name, piece),
        ),
      )
      script.push(raw(frames.join('') + STOP))
      expect((await ask()).calls).toEqual(expected)
    })
    await fc.assert(property, { seed: 1 })
  })
})

describe('framing', () => {
  const HI = chunk({ content: 'Hi' })

  test.each([
    ['a comment in the same event as data', `: ping\n${HI}: ping\n\n${STOP}`],
    ['no space after the colon', (HI + STOP).replaceAll('data: ', 'data:')],
    ['CRLF line ends', (HI + STOP).replaceAll('\n', '\r\n')],
    ['a byte order mark', `\uFEFF${HI}${STOP}`],
    ['chunks without choices or a delta', frame({ choices: null }) + frame({}) + frame({ choices: [{}] }) + HI + STOP],
    ['ping events and empty data', `event: ping\ndata: alive\n\ndata:\n\n${HI}${STOP}`],
    ['content in parts', chunk({ content: [{ type: 'thinking' }, { type: 'text', text: 'Hi' }] }) + STOP],
    ['no end marker', HI + chunk({}, 'stop')],
    ['no blank line after the last event', HI + chunk({}, 'stop').trimEnd()],
    ['an end marker but no finish reason', HI + DONE],
    ['rubbish after the end marker', `${HI}${STOP}data: {oops\n\n`],
  ])('reads a stream with %s', async (_name, bytes) => {
    const { ask } = await setup([raw(bytes)])
    expect((await ask()).text).toBe('Hi')
  })

  test('reads the reply of a server that does not stream', async () => {
    const calls = ['x', 'y'].map((id) => ({ id, function: { name: 'bash', arguments: '{}' } }))
    const whole = { choices: [{ message: { content: 'Hi', tool_calls: calls }, finish_reason: 'tool_calls' }] }
    const { ask } = await setup([(_body, response) => void sendJson(response, 200, whole)])
    expect(await ask()).toMatchObject({ text: 'Hi', calls: [{ id: 'x' }, { id: 'y' }] })
  })

  test('does not wait for a server that stays open after its end marker', async () => {
    const { ask } = await setup([(_body, response) => void startStream(response).write(HI + STOP)], {
      timeoutMs: 600_000,
    })
    expect((await ask()).text).toBe('Hi')
  })

  test('any split of the byte stream gives the same reply', async () => {
    const { ask, script } = await setup()
    const words = fc.string({ unit: 'grapheme', minLength: 1 })
    const property = fc.asyncProperty(words, cuts, fc.constantFrom('\n', '\r\n', '\r'), async (word, at, lineEnd) => {
      const args = JSON.stringify({ command: word })
      const stream = `${chunk({ content: `é😀${word}` })}: ping\n\n${fragment(0, 'x', 'bash', args)}${STOP}`
      script.push(async (_body, response) => {
        startStream(response)
        for (const piece of cut(Buffer.from(stream.replaceAll('\n', lineEnd)), at)) {
          response.write(piece)
          await nextTick()
          await nextTick()
        }
        response.end()
      })
      expect(await ask()).toMatchObject({ text: `é😀${word}`, calls: [{ id: 'x', name: 'bash', arguments: args }] })
    })
    await fc.assert(property, { seed: 1 })
  })
})

describe('think tags', () => {
  test.each([
    ['become reasoning', '\n<think>\na < b</think>\n\nYes.', 'a < b', 'Yes.'],
    ['that never close are all reasoning', '<think>so</thi', 'so</thi', ''],
    ['that hold nothing leave no reasoning', '<think>\n\n</think>\n\nYes.', undefined, 'Yes.'],
    ['in the middle of an answer are text', 'Use <think>x</think>.', undefined, 'Use <think>x</think>.'],
    ['are not confused with other tags', ' <thing>', undefined, ' <thing>'],
    ['are not confused with a short answer', '<th', undefined, '<th'],
  ])('%s, however the content is cut', async (_name, content, reasoning, text) => {
    const { ask, script, events, streamed } = await setup()
    const property = fc.asyncProperty(cuts, async (at) => {
      events.length = 0
      script.push(
        raw(
          cut(content, at)
            .map((piece) => chunk({ content: piece }))
            .join('') + STOP,
        ),
      )
      expect(await ask()).toMatchObject({ reasoning, text })
      expect([streamed('reasoning').trim(), streamed('text')]).toEqual([reasoning ?? '', text])
    })
    await fc.assert(property, { seed: 1, numRuns: 30 })
  })
})
