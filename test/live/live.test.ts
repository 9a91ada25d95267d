/** One file, so that only one server runs at a time. */
import { execFile } from 'node:child_process'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { wasTruncated } from '../../src/core/usage'
import { findLocalServers, listModels, verifyKey } from '../../src/models/discovery'
import { connect, PNG, result, saved, TOOLS, user } from '../unit/models/harness'
import { type LiveServer, startLlamaCpp, startOllama } from './servers'

const CLI = join(import.meta.dirname, '../../dist/cli.js')
const WINDOW = 512
const SETUP_MS = 1_800_000
const KEY = 'sk-live-test'
const NO_TOOLS = { tools: [] }
const TOO_LONG = [user(Array.from({ length: 2000 }, (_, line) => `Line ${line} of a long log.`).join('\n'))]

describe.each([
  ['llama.cpp', () => startLlamaCpp({ contextWindow: WINDOW, apiKey: KEY })],
  ['Ollama', () => startOllama({ contextWindow: WINDOW })],
])('%s', (name, start) => {
  let server: LiveServer
  const client = (options = {}) => connect({ ...server, apiKey: KEY, temperature: 0, timeoutMs: 300_000, ...options })
  beforeAll(async () => {
    server = await start()
  }, SETUP_MS)
  afterAll(() => server?.stop())

  test('is found, and lists its model', async () => {
    const { baseUrl } = server
    expect(await findLocalServers([baseUrl])).toMatchObject([{ baseUrl }])
    expect(await listModels(server)).toMatchObject([{ id: expect.stringContaining(server.model) }])
    await verifyKey({ baseUrl, apiKey: KEY })
  })

  test('streams an answer, counts its tokens, names no price, and tells the window that it loaded', async () => {
    const { ask, model, seen, streamed } = client()
    await model.contextWindow()
    const reply = await ask([user('What is the capital of France?')], NO_TOOLS)
    expect(reply).toMatchObject({ text: expect.stringContaining('Paris'), truncated: false })
    expect(streamed('text')).toBe(reply.text)
    expect(seen('text').length).toBeGreaterThan(1)
    expect(reply.usage.input).toBeGreaterThan(10)
    expect(reply.usage.output).toBeGreaterThan(1)
    expect(reply.usage.cost).toBeUndefined()
    expect(await model.contextWindow()).toBe(WINDOW)
  })

  test('calls a tool, and takes its result', async () => {
    const { ask, seen, streamed } = client()
    const request = { tools: TOOLS.slice(0, 1) }
    const question = user('Read the file notes.txt.')
    const first = await ask([question], request)
    expect(first.calls).toMatchObject([{ id: expect.stringMatching(/./), name: 'read_file' }])
    expect(JSON.parse(first.calls[0].arguments).file_path).toBe('notes.txt')
    expect(streamed('call')).toBe(first.calls[0].arguments)

    const messages = [question, saved(first), result(first.calls[0].id, 'The code word is walrus.')]
    const second = await ask(messages, request)
    expect(second.text).toContain('walrus')
    expect(seen('retry')).toEqual([])
    // Ollama reuses its cache too, but does not report it.
    if (name === 'llama.cpp') expect(second.usage.cached).toBeGreaterThanOrEqual(first.usage.input)
  })

  test('calls a tool and takes its result through the Messages API too', async () => {
    const { ask, seen } = client({ api: 'messages', maxTokens: 100 })
    const request = { tools: TOOLS.slice(0, 1) }
    const question = user('Read the file notes.txt.')
    const first = await ask([question], request)
    expect(JSON.parse(first.calls[0].arguments).file_path).toBe('notes.txt')
    const second = await ask([question, saved(first), result(first.calls[0].id, 'The code word is walrus.')], request)
    expect(second.text).toContain('walrus')
    expect(second.usage.input).toBeGreaterThan(first.usage.input)
    expect([...seen('retry'), ...seen('warning')]).toEqual([])
  })

  test('marks a reply that reaches the output cap', async () => {
    expect(await client({ maxTokens: 3 }).ask([user('Tell a story.')], NO_TOOLS)).toMatchObject({
      truncated: true,
      usage: { output: 3 },
    })
  })

  test('stops generating when cancelled, which frees its only slot', async () => {
    const stop = new AbortController()
    const asking = { ...NO_TOOLS, signal: stop.signal, onEvent: () => stop.abort('stopped') }
    await expect(client().ask([user('Count from 1 to 1000.')], asking)).rejects.toBe('stopped')
    expect((await client({ maxTokens: 1 }).ask([user('Hi')], NO_TOOLS)).usage.output).toBe(1)
  })

  if (name === 'llama.cpp') {
    test('carries on without an image that the model cannot see', async () => {
      const { ask, seen } = client({ maxTokens: 1 })
      await ask([user('What is this?', PNG)], NO_TOOLS)
      expect(seen('warning')).toMatchObject([{ text: expect.stringContaining('takes no images') }])
    })

    test('refuses a request that is too long, and states its window', async () => {
      await expect(client().ask(TOO_LONG, NO_TOOLS)).rejects.toMatchObject({ kind: 'overflow', contextWindow: WINDOW })
    })

    test('refuses a wrong key', async () => {
      await expect(verifyKey({ ...server, apiKey: 'sk-wrong' })).rejects.toMatchObject({ kind: 'auth' })
      await expect(client({ apiKey: 'sk-wrong' }).ask()).rejects.toMatchObject({ kind: 'auth' })
    })
  } else {
    test('silently cuts a request that is too long, which its token count gives away', async () => {
      const { usage } = await client({ maxTokens: 1 }).ask(TOO_LONG, NO_TOOLS)
      expect(usage.input).toBeLessThanOrEqual(WINDOW)
      expect(wasTruncated({ system: '', tools: [], messages: TOO_LONG, cacheKey: '' }, usage)).toBe(true)
    })

    test('refuses a model that it does not have', async () => {
      await expect(client({ model: 'absent' }).ask()).rejects.toMatchObject({ kind: 'unknownModel' })
    })
  }
})

test('a whole turn of the command line reads a file and answers from it', { timeout: SETUP_MS }, async ({ signal }) => {
  const { baseUrl, model, stop } = await startLlamaCpp()
  onTestFinished(stop)
  const home = await mkdtemp(join(tmpdir(), 'tiller-home-'))
  onTestFinished(() => rm(home, { recursive: true }))
  // The folder's name is in the prompt, where a random one would change what the model says.
  const cwd = join(tmpdir(), 'tiller-live')
  await mkdir(cwd, { recursive: true })
  onTestFinished(() => rm(cwd, { recursive: true }))
  await writeFile(join(cwd, 'notes.txt'), 'The code word is walrus.\n')

  // Without --yes, since nobody can say what commands a small model would come up with.
  const args = [
    CLI,
    '-p',
    'Read the file whose file_path is "notes.txt".',
    '--json',
    '--base-url',
    baseUrl,
    '-m',
    model,
  ]
  const env = { PATH: process.env.PATH, TILLER_HOME: home, TILLER_TEMPERATURE: '0' }
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd, env, signal })
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const replies = events.filter((event) => event.type === 'assistant')

  expect(replies[0]).toMatchObject({ calls: [{ name: 'read_file' }], contextWindow: 4096 })
  expect(events.find((event) => event.type === 'result').text).toContain('walrus')
  expect(replies.at(-1).text).toContain('walrus')
  expect(replies.at(-1).usage.cached).toBeGreaterThanOrEqual(replies[0].usage.input)
  expect(events.findLast((event) => event.type === 'turn_end').outcome).toBe('done')
})
