import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { call, play, startChat, until } from '../support/chat'
import { sendJson } from '../support/mock-model'

const read = (file_path, more) => call('read_file', { file_path, ...more })
const lines = (name, count) => Array.from({ length: count }, (_, n) => `const ${name}_${n} = "value ${n}"\n`).join('')
const manyFiles = (count, length) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, lines(`f${n}`, length)]))
const isSummaryRequest = ({ messages }) => String(messages.at(-1).content).includes('<compaction-request>')
const tooLong = (_, response) =>
  sendJson(response, 400, { error: { message: 'This input exceeds the context window.' } })
const compactions = (chat, kind) => chat.of('compaction').filter((entry) => entry.kind === kind)

/** A third of the bytes of all that a provider would count. */
function size({ tools, messages }) {
  const texts = messages.flatMap(({ content, reasoning_content = '', tool_calls = [] }) => [
    content ?? '',
    reasoning_content,
    ...tool_calls.map((c) => c.function.arguments),
  ])
  return Buffer.byteLength(JSON.stringify(tools.map((tool) => tool.function)) + texts.join('')) / 3
}

/** A model that plays the steps, and answers each request for a summary with `summary`. */
function drive(chat, steps, summary = 'Finished: a lot.') {
  const pending = [...steps]
  const next = (body, response) => {
    chat.mock.script.push(next)
    const step = isSummaryRequest(body) ? summary : (pending.shift() ?? 'Done.')
    return typeof step === 'function' ? step(body, response) : step
  }
  chat.mock.script.splice(0, Number.POSITIVE_INFINITY, next)
  return pending
}

/** Its call is a search that starts no process, as a thousand of those would be most of this file's time. */
const talk = (n) => ({
  text: `Step ${n}. ${Array.from({ length: 40 }, (_, lap) => `I am thinking at lap ${lap + 10}. `).join('')}`,
  ...call('skill', { query: `zq${n}` }),
})
const talks = (count) => Array.from({ length: count }, (_, n) => talk(n))

describe('a re-read', () => {
  const f = lines('f', 50)

  test('of unchanged lines is a note, and of changed or further ones the content', async () => {
    const edit = call('edit_file', { file_path: 'f', old_string: 'f_0 ', new_string: 'first ' })
    const chat = await play({ f }, [
      read('f', { limit: 20 }),
      read('f'),
      read('f'),
      read('f', { offset: 30, limit: 9 }),
      edit,
      read('f'),
    ])
    expect(chat.results().map((text) => text.startsWith('[Unchanged'))).toEqual([
      false,
      false,
      true,
      true,
      false,
      false,
    ])
  })

  test('is the content for a sub-agent, which has not seen it', async () => {
    const chat = await play({ f }, [read('f'), call('agent', { task: 'Look.' }), read('f'), 'Looked.'])
    expect(chat.requests[3].messages.at(-1).content).toContain('f_49')
  })

  test('numbers its first line and every tenth, and an edit that copies the numbers still lands', async () => {
    const edit = call('edit_file', { file_path: 'f', old_string: 'd\n10→e', new_string: 'd\n10→E' })
    const chat = await play({ f: '\n\n\n\n\na\nb\nc\nd\ne\nf\n' }, [read('f', { offset: 8 }), edit])
    expect([chat.results()[0], chat.read('f')]).toEqual(['8→c\nd\n10→e\nf', '\n\n\n\n\na\nb\nc\nd\nE\nf\n'])
  })
})

describe('snipping', () => {
  test('happens in batches, spares the last ten results, and all of it can be had again', async () => {
    const files = manyFiles(60, 120)
    const chat = await startChat({ files })
    const recall = ({ messages }) =>
      call('tool', { name: 'recall', arguments: { number: /recall (\d+)/.exec(messages[3].content)[1] } })
    drive(chat, [
      call('bash', { command: 'seq 100 200' }),
      ...Object.keys(files).map((name) => read(name)),
      read('f0'),
      recall,
    ])
    await chat.say()

    expect(compactions(chat, 'snip').length).toBeGreaterThan(0)
    expect(compactions(chat, 'snip').length).toBeLessThan(5)
    expect(compactions(chat, 'summary')).toEqual([])
    for (const { messages } of chat.requests) {
      expect(JSON.stringify(messages.filter(({ role }) => role === 'tool').slice(-10))).not.toContain('[Snipped')
    }
    expect(chat.results().slice(-2)).toEqual([chat.results()[1], chat.results()[0]])
  })

  test('never takes a result that the model has not seen, nor one that a recent note points at', async () => {
    const files = manyFiles(40, 60)
    const chat = await startChat({ files, contextWindow: 32_000 })
    const names = Object.keys(files)
    const together = { calls: names.slice(25).map((file_path) => ({ name: 'read_file', args: { file_path } })) }
    drive(chat, [...names.slice(0, 25).flatMap((name) => [read(name), read('f0')]), together])
    await chat.say()
    expect(compactions(chat, 'snip')).not.toEqual([])
    for (const { messages } of chat.requests.slice(1, -1)) expect(JSON.stringify(messages)).toContain('f0_59')
    expect(JSON.stringify(chat.requests.at(-1).messages.slice(-15))).not.toContain('[Snipped')
  })
})

describe('summarizing', () => {
  test('extends the cached request, keeps the tail, and restates the rules', async () => {
    const files = { 'AGENTS.md': 'Top rule.', 'api/AGENTS.md': 'API rule.', 'api/a': lines('a', 20) }
    const chat = await startChat({ files, contextWindow: 16_000 })
    drive(chat, [read('api/a'), ...talks(35), read('api/a')])
    await chat.say('Never touch the vendor folder.')

    const index = chat.requests.findIndex(isSummaryRequest)
    const [before, asking, after] = chat.requests.slice(index - 1, index + 2)
    expect([asking.tools, asking.messages.slice(0, before.messages.length)]).toEqual([before.tools, before.messages])
    expect(size(asking) / 16_000).toBeGreaterThan(0.65)
    expect(after.messages[1].content).toMatch(
      /^<checkpoint>.*<user>Never touch the vendor folder\.<\/user>.*Finished: a lot\./s,
    )
    expect(after.messages.slice(-5, -1)).toEqual(asking.messages.slice(-5, -1))
    expect(JSON.stringify(after)).toMatch(/Top rule\..*API rule\./)
    expect(chat.results().at(-1)).toContain('a_19')
    expect(chat.view().items.filter(({ type }) => type === 'text')).toHaveLength(36)
  })

  test.each([
    ['fails', (_, response) => sendJson(response, 400, { error: { message: 'No.' } })],
    ['calls a tool instead', talk(0)],
    ['says nothing', ' '],
  ])('falls back to extraction when the model %s', async (_, summary) => {
    const chat = await startChat({ contextWindow: 8000 })
    drive(chat, [call('write_file', { file_path: 'made.txt', content: 'x' }), ...talks(20)], summary)
    expect((await chat.say('Keep it short.')).outcome).toBe('done')
    expect(compactions(chat, 'summary')[0]).toMatchObject({
      by: 'extraction',
      checkpoint: expect.stringMatching(/Keep it short.*Searched for.*made\.txt/s),
    })
  })

  test('counts the reasoning that is sent back', async () => {
    const chat = await startChat({ contextWindow: 32_000 })
    drive(
      chat,
      talks(40).map((step) => ({ ...step, reasoning: Array.from({ length: 500 }, (_, n) => `Hmm, ${n}.`).join('  ') })),
    )
    expect((await chat.say()).outcome).toBe('done')
    expect(Math.max(...chat.requests.map(size))).toBeLessThan(32_000)
  })

  test('leaves no "unchanged" note without its content', async () => {
    const chat = await startChat({ files: { f: lines('f', 30), ...manyFiles(40, 0) }, contextWindow: 16_000 })
    // Every other step reads a new file, or this would be paused as a loop.
    drive(chat, [read('f'), ...talks(40).flatMap((step, n) => [{ ...step, ...read(`f${n}`) }, read('f')])])
    await chat.say()
    const texts = chat.requests.map(({ messages }) => JSON.stringify(messages))
    expect(compactions(chat, 'summary')).not.toEqual([])
    expect(texts.filter((text) => text.includes('[Unchanged') && !text.includes('f_29'))).toEqual([])
  })

  test('keeps results that the model has not seen when a message steers the same step', async () => {
    const chat = await startChat({ files: manyFiles(2, 400), contextWindow: 32_000 })
    const steered = () => {
      chat.session.send({ type: 'prompt', prompt: { text: 'Be brief.' }, steer: true })
      return { calls: ['f0', 'f1'].map((file_path) => ({ name: 'read_file', args: { file_path } })) }
    }
    drive(chat, [...talks(50), steered])
    await chat.say()
    expect(JSON.stringify(chat.requests.at(-1))).toMatch(/<checkpoint>.*f0_399.*f1_399.*Be brief/)
  })

  test('keeps a rule from the middle of a long message, and from among many', async () => {
    const filler = 'Some background on the project. '.repeat(70)
    const chat = await startChat({ contextWindow: 8000 })
    drive(chat, [], 'I forget.')
    await chat.say(`${filler}Always use tabs. ${filler}`)
    await chat.say('Never touch vendor/.')
    for (let n = 0; n < 100; n++) await chat.say(`Please do small job number ${n}. ${'It is easy. '.repeat(10)}`)
    expect(chat.requests.at(-1).messages[1].content).toMatch(
      /Always use tabs\..*Never touch vendor.*left out; recall \d/s,
    )
  })

  test('can be cancelled, which changes nothing', async () => {
    const chat = await startChat({ contextWindow: 8000 })
    drive(chat, talks(20), () => new Promise(() => {}))
    const turn = chat.say()
    await until(() => expect(chat.requests.some(isSummaryRequest)).toBe(true))
    chat.session.send({ type: 'cancel' })
    expect([(await turn).outcome, compactions(chat, 'summary')]).toEqual(['cancelled', []])
  })

  test.each([
    ['absent', undefined],
    ['stuck near the window', { prompt_tokens: 15_900, completion_tokens: 1 }],
  ])('fires, but does not loop, when usage is %s', async (_, usage) => {
    const chat = await startChat({ contextWindow: 16_000 })
    drive(
      chat,
      talks(30).map((step) => ({ ...step, usage })),
    )
    await chat.say()
    expect(compactions(chat, 'summary').length).toBeGreaterThan(0)
    expect(compactions(chat, 'summary').length).toBeLessThan(5)
  })

  test('a resumed chat sends what it would have sent', async () => {
    const first = await startChat({ contextWindow: 8000 })
    drive(first, talks(20))
    await first.say()
    const last = first.requests.at(-1)
    const second = await startChat({ project: first.project, mock: first.mock, resume: first.session.id })
    await second.say('More.')
    expect(
      first.requests
        .find((request, index) => index > first.requests.indexOf(last) && request)
        .messages.slice(0, last.messages.length),
    ).toEqual(last.messages)
  })
})

describe('a request that is too long', () => {
  test('for the provider collapses the chat and is sent again, and later ones stay smaller', async () => {
    const chat = await startChat()
    const strict = (step) => (body, response) => (size(body) > 9000 ? tooLong(body, response) : step)
    drive(chat, talks(80).map(strict), strict('Finished: a lot.'))
    expect((await chat.say()).outcome).toBe('done')
    expect(chat.requests.filter((request) => size(request) > 9000)).toHaveLength(1)
  })

  test('once shrinks the window for that turn alone', async () => {
    const chat = await startChat()
    drive(chat, [...talks(20), tooLong])
    await chat.say()
    expect(chat.view().meter.contextWindow).toBeLessThan(10_000)
    await chat.say('More.')
    expect(chat.view().meter.contextWindow).toBe(128_000)
  })

  test('even then ends in an error, not a loop', async () => {
    const chat = await startChat()
    drive(chat, [...talks(30), ...Array(20).fill(tooLong)])
    expect((await chat.say()).problem.message).toMatch(/exceeds the context window/)
    expect(chat.requests.length).toBeLessThan(37)
  })

  test.each([
    ['a message', {}, 'word '.repeat(10_000), /With this message.*Send less/],
    ['AGENTS.md', { 'AGENTS.md': lines('rule', 1000) }, 'Go.', /AGENTS.md included.*Shorten/],
  ])('because of %s is refused before it is sent', async (_, files, text, message) => {
    const chat = await startChat({ files, contextWindow: 8000 })
    expect([(await chat.say(text)).problem.message, chat.requests]).toEqual([expect.stringMatching(message), []])
  })

  test('and refused does not spoil the chat', async () => {
    const chat = await startChat({ contextWindow: 8000 })
    drive(chat, [])
    await chat.say('word '.repeat(10_000))
    expect((await chat.say('Never mind.')).outcome).toBe('done')
    expect(chat.requests[0].messages.slice(1)).toEqual([{ role: 'user', content: 'Never mind.' }])
  })

  test('for a server that truncates in silence is noticed, and the next fits', async () => {
    const chat = await startChat()
    const truncating = (step) => (body) => ({
      ...step,
      usage: { prompt_tokens: Math.min(4096, Math.round(size(body) * 0.75)), completion_tokens: 1 },
    })
    drive(chat, talks(60).map(truncating))
    await chat.say()
    expect(chat.of('notice')).toHaveLength(1)
    expect(size(chat.requests.at(-1))).toBeLessThan(4096)
  })
})

test('/compact summarizes on request, and /tokens reports without the model', async () => {
  const chat = await startChat()
  drive(chat, talks(10))
  await chat.say('/compact')
  await chat.say('Work.')
  const full = chat.view().meter.context
  await chat.say('/compact the test names')
  expect(chat.requests.at(-1).messages.at(-1).content).toContain('keep: the test names')
  expect(chat.view().meter.context).toBeLessThan(full / 2)

  await chat.say('/usr/bin/env is missing')
  const requests = chat.requests.length
  await chat.say('/tokens')
  expect(chat.requests).toHaveLength(requests)
  expect(chat.of('report').map(({ text }) => text)).toEqual([
    'There is too little to summarize.',
    expect.stringMatching(
      /Tool results: ~.*Context window: 128,000 tokens.*Cache hit rate: 0%.*Cost \(estimated\): unknown/s,
    ),
  ])
})

test('a rule in the first message is still in the request after 2,000 steps', async () => {
  const RULE = 'Always answer in French, and never edit generated files.'
  const chat = await startChat({ files: manyFiles(50, 10), contextWindow: 8000 })
  for (let turn = 0; turn < 40; turn++) {
    drive(
      chat,
      Array.from({ length: 50 }, (_, n) => read(`f${n}`)),
      'I forget.',
    )
    expect((await chat.say(turn === 0 ? RULE : `Task ${turn}: ${'with many details. '.repeat(30)}`)).outcome).toBe(
      'done',
    )
  }
  expect(chat.of('result')).toHaveLength(2000)
  expect(
    chat.requests.filter((request) => !JSON.stringify(request.messages).includes(RULE) || size(request) > 8000),
  ).toEqual([])
}, 120_000)

test('whatever the history, the window and the cancellations, every request is valid and fits', async () => {
  const text = (most) =>
    fc
      .tuple(fc.constantFrom('word ', '世界', '😀', 'x\n'), fc.nat(most))
      .map(([unit, count]) => `. ${unit.repeat(count)}`)
  const oneCall = fc.oneof(
    fc.nat(5).map((n) => ({ name: 'read_file', args: { file_path: `f${n}` } })),
    fc.constant({ name: 'grep', args: { pattern: 'value' } }),
    fc
      .tuple(fc.nat(999), text(4000))
      .map(([n, content]) => ({ name: 'write_file', args: { file_path: `w${n}`, content } })),
    fc.constant({ name: 'read_file', args: '{"file_path": "f' }),
  )
  const step = fc.oneof(
    {
      weight: 10,
      arbitrary: fc.record({
        text: text(600),
        reasoning: text(900),
        calls: fc.array(oneCall, { minLength: 1, maxLength: 14 }),
      }),
    },
    { weight: 1, arbitrary: fc.constantFrom('cancel', 'overflow') },
  )
  const turn = fc.record({
    prompt: text(1200),
    steps: fc.array(step, { maxLength: 12, size: 'max' }),
    summary: fc.oneof(text(6000), fc.constantFrom('cancel', 'overflow')),
  })
  const files = Object.fromEntries([5, 40, 200, 900, 3000, 60].map((length, n) => [`f${n}`, lines(`f${n}`, length)]))

  const property = fc.asyncProperty(
    fc.integer({ min: 4096, max: 40_000 }),
    fc.array(turn, { minLength: 1, maxLength: 4 }),
    async (contextWindow, turns) => {
      const chat = await startChat({ files, contextWindow })
      const cancel = () => new Promise(() => chat.session.send({ type: 'cancel' }))
      const played = (each) => (each === 'cancel' ? cancel : each === 'overflow' ? tooLong : each)
      for (const { prompt, steps, summary } of turns) {
        drive(chat, steps.map(played), played(summary))
        const { problem } = await chat.say(prompt)
        if (problem) expect(problem.message).toMatch(/exceeds the context window|3 times in a row/)
      }
      // That each is valid is checked for every chat, when the test ends.
      expect(Math.max(...chat.requests.map(size))).toBeLessThanOrEqual(contextWindow)
      await chat.session.close()
    },
  )
  await fc.assert(property, { seed: 4, numRuns: 60, endOnFailure: true })
}, 180_000)
