import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { entryShapes } from '../../src/node/entry-shapes'
import { SessionStore } from '../../src/node/session-store'
import { EMPTY_CHAT } from '../../src/protocol/chat'
import { forDisplay } from '../../src/protocol/display'
import { reduce } from '../../src/protocol/reduce'
import { call, expectWellFormed, play, startChat, until } from '../support/chat'
import { tempProject } from '../support/files'
import { startMockModel } from '../support/mock-model'

const logPath = (chat) => join(chat.log.folder, 'log.jsonl')
const reopen = (chat) => startChat({ project: chat.project, mock: chat.mock, resume: chat.session.id })
const texts = (session) => reduce(EMPTY_CHAT, session.history()).items.flatMap(({ text }) => text ?? [])

test('a resumed chat extends the same request, and remembers what was read and where the shell was', async () => {
  const first = await play({ 'sub/f': 'old', 'AGENTS.md': 'Rule one.' }, [
    { reasoning: 'Hm.', ...call('read_file', { file_path: 'sub/f' }) },
    call('bash', { command: 'cd sub' }),
  ])
  first.write({ 'AGENTS.md': 'Rule two.' })
  first.mock.script.push(
    call('write_file', { file_path: 'sub/f', content: 'new' }),
    call('bash', { command: 'cat f' }),
    'Done.',
  )
  const second = await reopen(first)
  await second.say('Again.')
  expect(second.results()).toEqual(['Written.', 'new\n[Working directory: sub]'])
})

test('the title is the first message, costs no request, and can be changed or rebuilt', async () => {
  const chat = await startChat({ script: ['One.', 'Two.'] })
  expect(chat.store.list()).toEqual([])
  await chat.say('Fix the\n  cart')
  await chat.say('And more')
  expect(chat.requests).toHaveLength(2)
  expect(chat.store.list()).toMatchObject([{ id: chat.session.id, title: 'Fix the cart' }])
  chat.session.send({ type: 'rename', title: 'Cart' })
  rmSync(join(chat.log.folder, 'title.txt'))
  expect(chat.store.list()[0].title).toBe('Cart')
  expect(statSync(logPath(chat)).mode & 0o077).toBe(0)
})

test('a chat belongs to its project, and an id cannot lead out of the store', async () => {
  const chat = await play({}, [])
  const elsewhere = new SessionStore(chat.home, [tempProject().root])
  expect(elsewhere.list()).toEqual([])
  expect(() => chat.store.open(`../sessions/${chat.session.id}`)).toThrow(/no chat/)
})

test('a deleted chat is gone, and does not come back half-written', async () => {
  const chat = await startChat({ script: ['Hi.'], mock: (await play({}, [])).mock })
  chat.session.send({ type: 'rename', title: 'Doomed' })
  chat.store.delete(chat.session.id)
  expect(existsSync(chat.log.folder)).toBe(false)
  expect(() => chat.session.send({ type: 'rename', title: 'Back' })).toThrow(/has been deleted/)
})

test('a torn last line is dropped, and a damaged one costs only itself', async () => {
  const first = await play({}, [])
  appendFileSync(logPath(first), 'garbage\n{"type":"user","id":"x","te')
  first.mock.script.push('Still here.')
  const second = await reopen(first)
  await second.say('Hello?')
  expect(texts(second.session)).toEqual([
    'Go.',
    'Done.',
    expect.stringMatching(/damaged line/),
    'Hello?',
    'Still here.',
  ])
})

test('a chat from a newer version is refused and left as it is', async () => {
  const chat = await startChat({ mock: (await play({}, [])).mock })
  chat.session.send({ type: 'rename', title: 'From the future' })
  const newer = readFileSync(logPath(chat), 'utf8').replace('"version":1', '"version":2')
  writeFileSync(logPath(chat), newer)
  await expect(reopen(chat)).rejects.toThrow(/newer version of Tiller/)
  expect(readFileSync(logPath(chat), 'utf8')).toBe(newer)
})

test('two windows take turns on one chat, and neither loses a message', async () => {
  const one = await startChat({
    script: [call('bash', { command: 'touch x' }), 'First.', 'Second.', 'Third.'],
    answer: null,
  })
  const turn = one.say('From one.')
  await until(() => expect(one.of('question')).toHaveLength(1))
  const two = await reopen(one)
  expect(() => two.session.send({ type: 'prompt', prompt: { text: 'Too soon.' } })).toThrow(/another window/)
  expect(() => two.store.delete(one.session.id)).toThrow(/another window/)

  one.session.send({ type: 'answer', id: one.of('question')[0].question.id, answer: { kind: 'allow' } })
  await turn
  await two.say('From two.')
  await one.say('One again.')
  expect(texts(one.session)).toEqual(['From one.', 'First.', 'From two.', 'Second.', 'One again.', 'Third.'])
  expect(one.view().items).toEqual(reduce(EMPTY_CHAT, one.session.history()).items)
})

test('work stops, with the cause, when it can no longer be saved', async () => {
  const chat = await startChat()
  const append = chat.log.append.bind(chat.log)
  chat.mock.script.push(() => {
    chat.log.append = () => {
      throw new Error('ENOSPC: no space left on device')
    }
    return call('write_file', { file_path: 'f', content: '' })
  }, 'Recovered.')
  expect((await chat.say()).problem.message).toMatch(/could not be saved: ENOSPC/)
  expect(existsSync(chat.path('f'))).toBe(false)
  expect(() => chat.session.send({ type: 'prompt', prompt: { text: 'Kept by the sender.' } })).toThrow(/ENOSPC/)
  chat.log.append = append
  expect((await chat.say()).outcome).toBe('done')
  expect(reduce(EMPTY_CHAT, chat.session.history()).items).toEqual(chat.view().items)
})

const VERSION_1 = readFileSync('test/fixtures/session-v1/log.jsonl', 'utf8')
const RECORDS = VERSION_1.trim().split('\n').map(JSON.parse)

function storeVersion1(text = VERSION_1) {
  const project = tempProject({ 'a.txt': 'one\nTWO\n' })
  const { id, folder } = new SessionStore(project.home, [project.root]).create()
  cpSync('test/fixtures/session-v1', folder, { recursive: true })
  writeFileSync(join(folder, 'log.jsonl'), text.replaceAll('/project', project.root))
  return { project, resume: id }
}

test('a chat stored in version 1 opens whole, carries on, and can still be undone', async () => {
  const kinds = new Set(RECORDS.slice(1).map(({ type }) => type))
  expect(kinds).toEqual(new Set(Object.keys(entryShapes())))

  const chat = await startChat({ ...storeVersion1(), script: ['Hello again.'] })
  expect(chat.store.list()[0].title).toBe('Version one')
  expect(chat.session.history().map(({ type }) => type)).toEqual(RECORDS.slice(1).map(({ type }) => type))
  const view = reduce(EMPTY_CHAT, chat.session.history())
  expect(view.items.map(({ type }) => type).join(' ')).toBe(
    'user reasoning text step step step text notice notice checks notice notice text text',
  )
  expect(view).toMatchObject({
    stuck: undefined,
    work: { tasks: [{ id: 'T1' }, { id: 'T2' }], notes: ['The user likes capitals.'], goal: { round: 2 } },
    suggestions: [{ id: 'second' }],
    workflow: { name: 'mix', state: 'done' },
    meter: { cost: 0.01 },
  })
  expect(chat.session.children.roster.all).toMatchObject([{ id: 'child-1', state: 'merged' }])
  await chat.say('Still there?')
  expect(chat.requests[0].messages[1].content).toMatch(/keep it short.*Finished: a\.txt/s)
  expect(JSON.stringify(chat.requests[0])).toContain('The child is done.')
  expect(JSON.stringify(chat.requests[0])).not.toContain('A second thought')
  await chat.session.undo.discard()
  expect(chat.read('a.txt')).toBe('one\ntwo\n')
})

/** The value with one of its parts replaced, for each part in turn. */
function* damaged(value, by) {
  for (const [key, part] of Object.entries(typeof value === 'object' ? value : {}))
    for (const other of [by, ...damaged(part, by)])
      yield Array.isArray(value) ? value.with(Number(key), other) : { ...value, [key]: other }
}

test.each([[undefined], [null], [7], ['text'], [[]], [{}]])(
  'entries with %j for any one field do not cost the chat',
  async (by) => {
    const entries = RECORDS.slice(1).flatMap((entry) => (entry.type === 'prefix' ? [] : [...damaged(entry, by)]))
    const lines = [by ?? null, { type: 'text' }, ...entries].map((entry) => `${JSON.stringify(entry)}\n`)
    const mock = await startMockModel(Array(10).fill('Fine.'), { contextWindow: 1e6 })
    onTestFinished(mock.close)
    const chat = await startChat({ ...storeVersion1(VERSION_1 + lines.join('')), mock })
    expect(reduce(EMPTY_CHAT, chat.session.history().map(forDisplay)).items.map(({ text }) => text)).toContainEqual(
      expect.stringMatching(/damaged line/),
    )
    // A damaged line can be well formed, and name a mode or set a goal.
    chat.session.send({ type: 'configure', mode: 'build' })
    await chat.say('/goal clear')
    expect(await chat.say('Still there?')).toEqual({ type: 'turn_end', outcome: 'done' })
    expectWellFormed(mock.requests.at(-1))
  },
)
