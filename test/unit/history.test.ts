import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readAround, searchHistory } from '../../src/node/history'
import { callOf, ran, replied, resultOf, said, storeOf, write } from '../support/stored-chats'

const search = (store, query, options = {}) => searchHistory(store, query, { limit: 10, ...options })
const snippets = async (...args) => (await search(...args)).map(({ snippet }) => snippet)
const indexOf = (log) => join(log.folder, 'index.bin')
const logOf = (log) => join(log.folder, 'log.jsonl')

test.each([
  ['roundTotal', 'at roundTotal (billing.js:42)'],
  ['max_retry_count', 'set max_retry_count to 5, and leave the rest of the file as it was before'],
  ['Cannot read properties of undefined', 'TypeError: Cannot read properties of undefined (reading "id")'],
  ['数据库连接', '修复了数据库连接超时的问题'],
  ['タイムアウト', '接続がタイムアウトしました'],
  ['migrating', 'The migrations ran'],
  ['c++ (x', 'Built with C++ at last'],
])('%s finds its passage among near misses', async (query, text) => {
  const store = storeOf()
  write(store, [replied(text)])
  const misses = ['round the total', 'max retry count', 'undefined properties cannot read', '数据很多']
  for (const miss of misses) write(store, Array(20).fill(replied(miss)))
  expect((await snippets(store, query))[0]).toBe(text)
})

test('a snippet is the matching part of a long output, without its colours', async () => {
  const store = storeOf()
  write(store, [ran('npm test', `${'ok\n'.repeat(500)}${'word '.repeat(90)}\x1b[31mledger is unbalanced\x1b[0m`)])
  expect(await search(store, 'unbalanced ledger')).toMatchObject([
    { heading: 'Ran npm test', snippet: expect.stringMatching(/^…(word )+ledger is unbalanced$/) },
  ])
})

test('one chat cannot fill the list, unless it alone is searched', async () => {
  const store = storeOf()
  const { id } = write(store, Array(8).fill(replied('walrus')))
  write(store, [replied('a walrus and many other words')])
  expect(await search(store, 'walrus')).toHaveLength(4)
  expect(await search(store, 'walrus', { chat: id })).toHaveLength(8)
  expect(await search(store, 'the')).toEqual([])
  await expect(search(store, 'walrus', { chat: '../x' })).rejects.toThrow('There is no chat "../x"')
  await expect(readAround(store, id, 9, 1)).rejects.toThrow('There is no #9: that chat has 8 passages.')
})

test('an index that grew with its log, cut anywhere, equals one built at once', async () => {
  const words = fc.array(fc.constantFrom('alpha', 'betaGamma', 'snake_case', '数据库', '😀', '\n'), { maxLength: 5 })
  const text = words.map((list) => list.join(' '))
  const id = fc.constantFrom('a', 'b')
  const plain = fc.oneof(
    text.map((value) => ({ type: 'user', id: 'u', text: value, attachments: [{ label: 'file', text: 'alpha' }] })),
    fc.tuple(text, fc.array(id, { maxLength: 2 })).map(([value, ids]) =>
      replied(
        value,
        ids.map((each) => callOf(each, 'bash', { command: value }, { action: 'run', subject: each })),
      ),
    ),
    fc.tuple(id, text).map(([callId, value]) => resultOf(callId, value)),
    fc.constantFrom({ type: 'turn_end', outcome: 'done' }, { type: 'assistant' }),
  )
  const entry = fc.oneof(
    plain,
    plain,
    plain.map((inner) => ({ type: 'child', callId: 'a', entry: inner })),
  )
  const store = storeOf()
  await fc.assert(
    fc.asyncProperty(
      fc.array(entry, { maxLength: 30, size: 'max' }),
      fc.array(fc.nat(100), { maxLength: 5 }),
      async (entries, cuts) => {
        const log = write(store, [said('alpha'), entries])
        const bytes = readFileSync(logOf(log))
        let grown = []
        for (const cut of [...cuts.sort((a, b) => a - b), 100]) {
          writeFileSync(logOf(log), bytes.subarray(0, Math.ceil((bytes.length * cut) / 100)))
          grown = await search(store, 'alpha 数据')
        }
        const index = readFileSync(indexOf(log))
        rmSync(indexOf(log))
        expect(await search(store, 'alpha 数据')).toEqual(grown)
        expect(readFileSync(indexOf(log)).equals(index)).toBe(true)
        store.delete(log.id)
      },
    ),
    { seed: 8, numRuns: 40 },
  )
})

test('only what was added to a log is read, and an index that is up to date is left alone', async () => {
  const store = storeOf()
  const log = write(store, [replied('walrus'), replied('padding '.repeat(100))])
  await search(store, 'walrus')
  const { ino } = statSync(indexOf(log))
  await search(store, 'walrus')
  expect(statSync(indexOf(log)).ino).toBe(ino)

  writeFileSync(logOf(log), readFileSync(logOf(log), 'utf8').replace('walrus', 'badger'))
  write(store, [replied('otter')], log)
  expect([await snippets(store, 'otter'), await snippets(store, 'badger')]).toEqual([['otter'], []])
})

test.each([
  ['empty', () => Buffer.alloc(0)],
  ['cut short', (bytes) => bytes.subarray(0, -8)],
  ['of another version', (bytes) => bytes.fill(9, 0, 1)],
  ['zeroed after its version', (bytes) => bytes.fill(0, 4)],
  ['damaged in its postings', (bytes) => bytes.fill(7, 1564, 1576)],
])('an index that is %s is rebuilt', async (_, damage) => {
  const store = storeOf()
  const log = write(store, [replied('walrus')])
  await search(store, 'walrus')
  const sound = readFileSync(indexOf(log))
  writeFileSync(indexOf(log), damage(Buffer.from(sound)))
  expect(await snippets(store, 'walrus')).toEqual(['walrus'])
  expect(readFileSync(indexOf(log))).toEqual(sound)
})

test('a log that was edited by hand is indexed afresh', async () => {
  const store = storeOf()
  const log = write(store, [replied('walrus')])
  await search(store, 'walrus')
  writeFileSync(logOf(log), readFileSync(logOf(log), 'utf8').replace('walrus', 'a honey badger'))
  expect([await snippets(store, 'badger'), await snippets(store, 'walrus')]).toEqual([['a honey badger'], []])
})

test('damaged lines, a chat of a newer version and an index that cannot be saved hide nothing else', async () => {
  const store = storeOf()
  const log = write(store, [replied('first')])
  appendFileSync(logOf(log), `not json\n{"type":"user"}\n${JSON.stringify(replied('walrus'))}\n{"type":"assi`)
  mkdirSync(indexOf(log))
  const newer = write(store, [replied('walrus of the future')])
  writeFileSync(logOf(newer), readFileSync(logOf(newer), 'utf8').replace('"version":1', '"version":99'))
  writeFileSync(join(dirname(log.folder), 'stray'), '')
  expect(await snippets(store, 'walrus')).toEqual(['walrus'])
  expect(readdirSync(log.folder).sort()).toEqual(['index.bin', 'log.jsonl'])
})

test('searches at the same time agree, and a cancelled one stops', async () => {
  const store = storeOf()
  const log = write(store, [said('walrus'), ran('ls', 'walrus.txt')])
  const [first, ...others] = await Promise.all([1, 2, 3].map(() => search(store, 'walrus')))
  expect([first.length, others]).toEqual([2, [first, first]])
  expect(readdirSync(log.folder).sort()).toEqual(['index.bin', 'log.jsonl', 'title.txt'])
  await expect(search(store, 'walrus', { signal: AbortSignal.abort() })).rejects.toThrow('aborted')
})

test('a fork gets an index of its own, and a deleted chat leaves nothing', async () => {
  const store = storeOf()
  const log = write(store, [said('walrus'), { type: 'user', id: 'second', text: 'badger' }])
  await search(store, 'badger')
  const fork = store.fork(log.id, 'second')
  expect(existsSync(indexOf(fork))).toBe(false)
  store.delete(log.id)
  expect([await search(store, 'badger'), await search(store, 'walrus')]).toMatchObject([[], [{ id: fork.id }]])
  expect(readdirSync(dirname(log.folder))).toEqual([fork.id])
})

test('version 1 of the index is what this log gives', async () => {
  const store = storeOf()
  const log = store.create()
  cpSync('test/fixtures/history-v1/log.jsonl', logOf(log))
  utimesSync(logOf(log), 1e9, 1e9)
  expect(await snippets(store, 'max_retries')).toEqual(['max_retries is 3', 'Looking at retryUpload.'])
  // If this changes, so must the version, or indexes that are already stored would give wrong answers.
  await expect(readFileSync(indexOf(log), 'base64').replace(/.{1,120}/g, '$&\n')).toMatchFileSnapshot(
    '../fixtures/history-v1/index.base64',
  )
})
