import { hash } from 'node:crypto'
import { resolve } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { loadConfig } from '../../src/node/config'
import { diskWorkspace } from '../../src/node/disk-workspace'
import { SessionStore } from '../../src/node/session-store'
import { toLayer } from '../../src/node/settings-file'
import { EMPTY_CHAT } from '../../src/protocol/chat'
import { reduce } from '../../src/protocol/reduce'
import { openSession, openShell } from '../../src/wiring'
import { openModels } from '../../src/wiring/models'
import { tempProject } from './files'
import { MODEL, startMockModel } from './mock-model'

export { call } from './mock-model'

export const until = (check) => vi.waitFor(check, { timeout: 15_000, interval: 5 })

/** Each call must be followed by its result, and no result may stand without its call. */
export function expectWellFormed({ messages }) {
  // There are thousands of messages to check, and one `expect` costs more than all the rest.
  const faults = []
  let awaited = []
  for (const message of messages) {
    const due = awaited.shift()
    if ((message.role === 'tool') !== (due !== undefined) || message.tool_call_id !== due) faults.push({ due, message })
    for (const call of message.tool_calls ?? [])
      if (typeof JSON.parse(call.function.arguments) !== 'object') faults.push(call)
    if (message.tool_calls) awaited = message.tool_calls.map(({ id }) => id)
  }
  expect([...faults, ...awaited]).toEqual([])
}

/** How many requests extend none before them. Only the first of a thread, or one after history was rewritten, may. */
function countCacheMisses(requests) {
  const seen = new Set()
  return requests.filter(({ tools, messages }) => {
    let digest = ''
    const prefixes = [tools, ...messages].map((part) => {
      digest = hash('sha1', digest + JSON.stringify(part))
      return digest
    })
    const isHit = prefixes.some((prefix) => seen.has(prefix))
    seen.add(digest)
    return !isHit
  }).length
}

const flatten = (event) => (event.type === 'child' ? flatten(event.entry) : event)

/**
 * A real session on real files, with a scripted model behind a real HTTP server.
 * `answer` replies to each question; without it they wait. By default, permission is given.
 */
export async function startChat({
  files = {},
  project = tempProject(files),
  script = [],
  mock: givenMock,
  contextWindow,
  settings = {},
  env: extraEnv = {},
  answer = () => ({ kind: 'allow' }),
  resume,
  roots = [project.root],
  workspace: adaptWorkspace = (workspace) => workspace,
  ...options
} = {}) {
  const mock = givenMock ?? (await startMockModel(script, { contextWindow }))
  const env = { ...project.env, ...extraEnv }
  const sources = {
    env,
    root: project.root,
    overrides: [toLayer('The test', { model: MODEL, baseUrl: mock.baseUrl, ...settings })],
  }
  const config = await loadConfig(sources)
  const models = await openModels({ config: () => config, env, retryDelayMs: 1 })
  const store = new SessionStore(project.home, roots)
  const log = resume ? store.open(resume) : store.create()
  const session = openSession({
    workspace: adaptWorkspace(diskWorkspace(roots, openShell(config, env))),
    workspaceAt: (root) => diskWorkspace([root], openShell(config, env)),
    log,
    env,
    config: () => config,
    reloadConfig: async () => Object.assign(config, await loadConfig(sources)),
    model: (name) => models.get(name),
    assets: resolve('dist'),
    keys: () => [],
    unattended: false,
    ...options,
  })

  const events = []
  session.subscribe((event) => {
    events.push(event)
    const reply = event.type === 'question' && answer?.(event.question)
    if (reply) queueMicrotask(() => session.send({ type: 'answer', id: event.question.id, answer: reply }))
  })

  onTestFinished(async () => {
    await session.close()
    if (givenMock) return
    mock.close()
    for (const request of mock.requests) expectWellFormed(request)
    const rewrites = session
      .history()
      .map(flatten)
      .filter(({ type, child }) => ['prefix', 'compaction', 'rewind', 'spent'].includes(type) && !child)
    expect(countCacheMisses(mock.requests)).toBeLessThanOrEqual(rewrites.length + session.children.roster.all.length)
  })

  const of = (type) => events.filter((event) => event.type === type)
  return {
    ...project,
    project,
    mock,
    models,
    store,
    log,
    session,
    events,
    of,
    requests: mock.requests,
    view: () => reduce(EMPTY_CHAT, events),
    /** What the model was told of each call. */
    results: () => of('result').map(({ text }) => text),
    /** Sends a message and waits for the end of the turn, which it gives. */
    async say(text = 'Go.', attachments = undefined) {
      session.send({ type: 'prompt', prompt: { text, attachments } })
      await session.idle()
      return of('turn_end').at(-1)
    },
  }
}

/** Plays calls one step after another, then a plain answer, and gives the chat. */
export async function play(files, steps, options = {}) {
  const chat = await startChat({ files, script: [...steps, 'Done.'], ...options })
  expect(await chat.say()).toEqual({ type: 'turn_end', outcome: 'done' })
  return chat
}
