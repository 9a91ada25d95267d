import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { EMPTY_CHAT } from '../../src/protocol/chat'
import { reduce } from '../../src/protocol/reduce'
import { call, play, startChat, until } from '../support/chat'
import { isRunning } from '../support/files'
import { chunk, frame, sendJson, startStream } from '../support/mock-model'

const userTexts = (request) => request.messages.filter(({ role }) => role === 'user').map(({ content }) => content)
const prompt = (text, steer) => ({ type: 'prompt', prompt: { text }, steer })

/** A step that waits for the test before it replies. */
function gate(step) {
  let open = () => {}
  const opened = new Promise((resolve) => {
    open = resolve
  })
  return { step: () => opened.then(() => step), open }
}

describe('the loop', () => {
  test('runs calls and returns their results until the model answers', async () => {
    const chat = await play({ 'a.txt': 'one\n' }, [
      { reasoning: 'Look first.', ...call('read_file', { file_path: 'a.txt' }) },
      call('edit_file', { file_path: 'a.txt', old_string: 'one', new_string: 'two' }),
      call('bash', { command: 'cat a.txt' }),
    ])
    expect(chat.requests.at(-1).messages.at(-1).content).toBe('two')
    expect(
      chat
        .view()
        .items.map((item) => item.text ?? item.state ?? `${item.label.action} ${item.label.subject}: ${item.status}`),
    ).toEqual([
      ...['Go.', 'Look first.', 'read a.txt: ok', 'edit a.txt: ok', 'run cat a.txt: ok', 'Done.'],
      'unverified',
    ])
    expect(reduce(EMPTY_CHAT, chat.session.history())).toEqual(chat.view())
  })

  test('has no cap on steps', async () => {
    const steps = Array.from({ length: 300 }, (_, n) => call('write_file', { file_path: `f${n}`, content: '' }))
    expect((await play({}, steps)).of('result')).toHaveLength(300)
  })

  test('runs reads side by side, and a write only once they are done', async () => {
    const order = []
    const read = (name) => ({ name: 'read_file', args: { file_path: name } })
    const edit = { name: 'edit_file', args: { file_path: 'a', old_string: 'old', new_string: 'new' } }
    // The first read cannot finish until the second has.
    const workspace = (disk) => ({
      ...disk,
      async readBytes(path) {
        if (path.endsWith('/a') && order.length === 0) await until(() => expect(order).toContain('b'))
        order.push(path.at(-1))
        return disk.readBytes(path)
      },
    })
    const chat = await play({ a: 'old', b: 'bee' }, [{ calls: [read('a'), read('b'), edit, read('a')] }], { workspace })
    expect(order.slice(0, 2)).toEqual(['b', 'a'])
    const sent = chat.requests[1].messages.slice(-4).map(({ content }) => content)
    expect(sent).toEqual(['1→old', '1→bee', 'Edited.', '1→new'])
  })

  test('shows a file as it streams, before the call runs', async () => {
    const piece = (text) =>
      chunk({ tool_calls: [{ index: 0, id: 'c', function: { name: 'write_file', arguments: text } }] })
    const chat = await startChat()
    chat.mock.script.push(async (_, response) => {
      startStream(response).write(piece('{"file_path":"new.txt","content":"line one\\nli'))
      await until(() => expect(chat.view().items.at(-1)).toMatchObject({ status: 'drafting', live: 'line one\nli' }))
      expect(existsSync(chat.path('new.txt'))).toBe(false)
      response.end(piece('ne two"}') + chunk({}, 'tool_calls') + frame('[DONE]'))
    }, 'Done.')
    await chat.say()
    expect(chat.read('new.txt')).toBe('line one\nline two')
    expect(chat.view().items.filter(({ type }) => type === 'step')).toHaveLength(1)
  })

  test('shows a retry, and drops what the failed attempt had streamed', async () => {
    const broken = (_, response) => void startStream(response).end(chunk({ content: 'Half an ans' }))
    const chat = await play({}, [broken])
    expect(chat.of('status').some(({ text, until }) => /Trying again/.test(text) && until)).toBe(true)
    expect(chat.view().items.map(({ text }) => text)).toEqual(['Go.', 'Done.'])
  })

  test('an error carries its fix, and retry carries on without repeating the message', async () => {
    const refuse = (_, response) => sendJson(response, 401, { error: { message: 'Bad key' } })
    const chat = await startChat({ script: [refuse, 'Hello.'] })
    expect((await chat.say()).problem).toEqual({
      message: expect.stringContaining('Bad key'),
      fixes: ['connect', 'retry'],
    })
    chat.session.send({ type: 'retry' })
    await chat.session.idle()
    expect(userTexts(chat.requests[1])).toEqual(['Go.'])
    expect(chat.view().items.at(-1).text).toBe('Hello.')
  })
})

describe('calls that a model gets wrong', () => {
  const cut = '{"file_path":"a.txt","content":"half of the fi'

  test.each([
    ['cut at the output limit', cut, 'length'],
    ['cut, although the finish reason says otherwise', cut, 'stop'],
    ['cut, and then closed by the server', `${cut}"}`, 'length'],
  ])('a write that was %s never runs', async (_, args, finish) => {
    const chat = await play({}, [{ ...call('write_file', args), finish }])
    expect(existsSync(chat.path('a.txt'))).toBe(false)
    expect(chat.results()[0]).toMatch(/cut off.*further calls/)
  })

  test('three cut calls in a row end the turn', async () => {
    const chat = await startChat({ script: Array(5).fill({ ...call('write_file', cut), finish: 'length' }) })
    expect((await chat.say()).problem.message).toMatch(/3 times in a row/)
    expect(chat.requests).toHaveLength(3)
  })

  test('empty arguments are an empty object, and the error gives the schema', async () => {
    const chat = await play({}, [call('glob', '')])
    expect(chat.results()[0]).toMatch(/^Missing or invalid: pattern\. glob takes \{.*"required":\["pattern"\]/)
  })

  test('null for an optional argument and a number in quotes are accepted', async () => {
    const chat = await play({ a: 'x\ny' }, [call('read_file', { file_path: 'a', offset: '2', limit: null })])
    expect(chat.results()).toEqual(['2→y'])
  })

  test('an unknown tool gets the list of real ones', async () => {
    expect((await play({}, [call('ls', {})])).results()[0]).toMatch(/no tool "ls".*bash, read_file/)
  })

  test('an id is replaced only when it is missing or has been used', async () => {
    const glob = (id) => ({ id, name: 'glob', args: { pattern: '*' } })
    const chat = await play({}, [
      { calls: [glob('read:0'), glob('read:0'), glob('')] },
      { calls: [glob('read:0'), glob('read:1')] },
    ])
    const ids = chat.requests.at(-1).messages.flatMap((message) => message.tool_call_id ?? [])
    expect(new Set(ids).size).toBe(5)
    expect([ids[0], ids[4]]).toEqual(['read:0', 'read:1'])
  })
})

describe('usage', () => {
  test('is recorded for each step, with cached tokens and cost', async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 800 } }
    const settings = { price: { input: 10, cachedInput: 1, output: 20 } }
    const chat = await startChat({ script: [{ text: 'Hi.', usage }], settings })
    await chat.say()
    expect(chat.view().meter).toMatchObject({ context: 1100, contextWindow: 128_000, cached: 800, unpriced: false })
    expect(chat.view().meter.cost).toBeCloseTo(0.0048, 6)
  })

  test.each([
    ['absent', undefined],
    ['zero', { prompt_tokens: 0, completion_tokens: 0 }],
    ['far above the window', { prompt_tokens: 9_000_000, completion_tokens: 1 }],
  ])('that is %s becomes a labelled estimate', async (_, usage) => {
    const chat = await startChat({ script: [{ text: 'Hi.', usage }] })
    await chat.say()
    expect(chat.view().meter).toMatchObject({ estimated: true, unpriced: true })
    expect(chat.view().meter.context).toBeGreaterThan(500)
    expect(chat.view().meter.context).toBeLessThan(3000)
  })

  test('far below the request shows that the server truncated it', async () => {
    const chat = await startChat({ script: [{ text: 'Hi.', usage: { prompt_tokens: 4096, completion_tokens: 2 } }] })
    await chat.say('The quick brown fox jumps over it. '.repeat(1200))
    expect(chat.of('notice')[0].text).toMatch(/read only 4,096 tokens.*OLLAMA_CONTEXT_LENGTH/)
  })
})

describe('stop', () => {
  test('keeps the text that had streamed, and closes the connection', async () => {
    let closed = false
    const endless = (_, response) => {
      startStream(response).write(chunk({ content: 'So far' }))
      response.on('close', () => {
        closed = true
      })
    }
    const chat = await startChat({ script: [endless] })
    const turn = chat.say()
    await until(() => expect(chat.of('text')).not.toEqual([]))
    chat.session.send({ type: 'cancel' })
    expect((await turn).outcome).toBe('cancelled')
    expect(chat.session.history().at(-2)).toMatchObject({ type: 'assistant', text: 'So far' })
    await until(() => expect(closed).toBe(true))
  })

  test('during the second of three calls ends its whole tree and answers every call', async () => {
    const bash = (command) => ({ name: 'bash', args: { command } })
    const tree = `trap '' TERM; (sleep 600 & echo $! > a; wait) & node -e "
      fs.writeFileSync('b', String(child_process.spawn('sleep', ['600'], { detached: true }).pid))"`
    const chat = await startChat({ script: [{ calls: [bash('echo one'), bash(tree), bash('touch three')] }, 'Again.'] })
    const turn = chat.say()
    await until(() => expect([chat.read('a'), chat.read('b')].every((pid) => pid && isRunning(pid))).toBe(true))
    chat.session.send({ type: 'cancel' })
    await turn
    expect(chat.of('result').map(({ outcome }) => outcome)).toEqual(['ok', 'cancelled', 'cancelled'])
    expect(existsSync(chat.path('three'))).toBe(false)
    await until(() => expect([chat.read('a'), chat.read('b')].filter(isRunning)).toEqual([]))
    expect((await chat.say('More.')).outcome).toBe('done')
  })

  test('withdraws a waiting question', async () => {
    const chat = await startChat({ script: [call('bash', { command: 'touch x' })], answer: null })
    const turn = chat.say()
    await until(() => expect(chat.view().questions).toHaveLength(1))
    chat.session.send({ type: 'cancel' })
    await turn
    chat.session.send({ type: 'answer', id: chat.of('question')[0].question.id, answer: { kind: 'allow' } })
    expect(chat.view().questions).toEqual([])
    expect(existsSync(chat.path('x'))).toBe(false)
  })

  test('followed at once by a message starts a new turn', async () => {
    const chat = await startChat({ script: [() => new Promise(() => {}), 'Second.'] })
    chat.session.send(prompt('First.'))
    await until(() => expect(chat.requests).toHaveLength(1))
    chat.session.send({ type: 'cancel' })
    await chat.say('Instead.')
    expect(chat.of('turn_end').map(({ outcome }) => outcome)).toEqual(['cancelled', 'done'])
  })
})

describe('a message sent during a turn', () => {
  async function during(...commands) {
    const { step, open } = gate(call('glob', { pattern: '*' }))
    const chat = await startChat({ script: [step, 'One.', 'Two.'] })
    chat.session.send(prompt('First.'))
    await until(() => expect(chat.requests).toHaveLength(1))
    for (const command of commands)
      chat.session.send(typeof command === 'function' ? command(chat.view().queue[0]) : command)
    open()
    await chat.session.idle()
    return chat
  }

  test('waits for its end', async () => {
    const chat = await during(prompt('Later.'))
    expect(chat.requests.map(userTexts)).toEqual([['First.'], ['First.'], ['First.', 'Later.']])
    expect(chat.view().queue).toEqual([])
  })

  test.each([
    ['as it is sent', [prompt('Now.', true)]],
    ['from the queue', [prompt('Now.'), ({ id }) => ({ type: 'steer', id })]],
  ])('can steer the next step, %s', async (_, commands) => {
    expect((await during(...commands)).requests.map(userTexts)).toEqual([['First.'], ['First.', 'Now.']])
  })

  test('can be taken back', async () => {
    expect((await during(prompt('Oops.'), ({ id }) => ({ type: 'unqueue', id }))).requests).toHaveLength(2)
  })

  test('to steer it does not outrank a newer one after a stop', async () => {
    const chat = await during(prompt('Old.', true), { type: 'cancel' })
    await chat.say('New.')
    expect(userTexts(chat.requests[1])).toEqual(['First.', 'New.'])
  })

  test('stays queued, and stored, when the turn is stopped', async () => {
    const chat = await during(prompt('Later.'), { type: 'cancel' })
    expect(chat.requests).toHaveLength(1)
    expect(reduce(EMPTY_CHAT, chat.session.history()).queue).toMatchObject([{ text: 'Later.' }])
  })
})

describe('a sub-agent', () => {
  test('has a context of its own, cannot delegate, and nests in the chat', async () => {
    const chat = await play({ 'a.txt': 'long content' }, [
      call('agent', { task: 'Find it.' }),
      call('read_file', { file_path: 'a.txt' }),
      call('agent', { task: 'Go deeper.' }),
      call('bash', { command: 'touch made' }),
      'It is in a.txt.',
    ])
    const [, child] = chat.requests
    expect(userTexts(child)).toEqual(['Find it.'])
    expect(child.tools.map((tool) => tool.function.name)).not.toContain('agent')
    expect(JSON.stringify(chat.requests.at(-1))).not.toContain('long content')
    expect(chat.results()).toEqual(['It is in a.txt.'])
    expect(chat.of('question')[0].question.from).toBe('Find it.')
    const { items, meter } = reduce(EMPTY_CHAT, chat.session.history())
    expect(items[1].child.items.flatMap((item) => item.status ?? [])).toEqual(['ok', 'error', 'ok'])
    expect(meter.output).toBe(60)
  })
})

describe('ask_user', () => {
  const ask = call('tool', { name: 'ask_user', arguments: { question: 'Which?', options: ['Red', 'Blue'] } })

  test('gives the model the choice', async () => {
    const chat = await play({}, [ask], { answer: ({ options }) => ({ kind: 'choice', text: options[1] }) })
    expect(chat.results()).toEqual(['The user answered: Blue'])
  })

  test('does not wait when nobody is there', async () => {
    expect((await play({}, [ask], { unattended: true })).results()[0]).toMatch(/no answer/)
  })
})
