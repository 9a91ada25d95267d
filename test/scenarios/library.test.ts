import { existsSync, readdirSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { inspect } from 'node:util'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { SessionStore } from '../../src/node/session-store'
import { until } from '../support/chat'
import { runCli } from '../support/cli'
import { isRunning, tempProject, writeFiles } from '../support/files'
import { linkTiller, runModule } from '../support/library'
import { call, MODEL, startMockModel } from '../support/mock-model'

const { Agent, LLM, ScriptedLLM, StuckError } = await import(pathToFileURL(resolve('dist/library/index.mjs')).href)

/** The library reads this process's environment, which is the project's alone until the test ends. */
function projectWith(files = {}, env = {}) {
  const project = tempProject(files)
  for (const name of Object.keys(process.env)) if (/^TILLER_|_API_KEY$|_URL$/.test(name)) vi.stubEnv(name, undefined)
  for (const [name, value] of Object.entries({ ...project.env, ...env })) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
  const agent = (llm, options) =>
    new Agent({ llm: llm instanceof LLM ? llm : new ScriptedLLM(llm), cwd: project.root, ...options })
  return { ...project, agent }
}

async function serve(...args) {
  const mock = await startMockModel(...args)
  onTestFinished(mock.close)
  return mock
}

async function finish(chat) {
  const events = []
  for (let next = await chat.next(); ; next = await chat.next()) {
    if (next.done) return { answer: next.value, events, ends: events.filter(({ type }) => type === 'tool_end') }
    events.push(next.value)
  }
}

const SLEEP = call('bash', { command: 'echo $$ > pid; exec sleep 60' })
const ALLOW_ALL = { settings: { permissionLevel: 'allowAll' } }
const pidIn = (project) => until(() => /\d+/.exec(project.read('pid'))[0])

test('a turn streams, returns its answer, and goes on in another agent and in the terminal', async () => {
  const project = projectWith({ 'a.txt': 'TODO one' })
  const mock = await serve([call('read_file', { file_path: 'a.txt' }), 'One.', 'Two.', 'Three.'], { apiKey: 'sk-own' })
  const llm = new LLM({ model: MODEL, baseUrl: mock.baseUrl, apiKey: 'sk-own' })
  const agent = project.agent(llm)
  const { answer, events } = await finish(agent.chat('List.'))
  expect(answer).toBe('One.')
  expect(events).toMatchObject([
    { type: 'usage', output: 10 },
    { type: 'tool_start', id: 'call_1', name: 'read_file', args: { file_path: 'a.txt' } },
    { type: 'tool_end', id: 'call_1', name: 'read_file', outcome: 'ok', output: expect.stringContaining('TODO one') },
    { type: 'text', delta: 'One.' },
    { type: 'usage' },
  ])
  expect(inspect([agent, llm]) + JSON.stringify(llm)).not.toContain('sk-own')

  await finish(project.agent(llm, { resume: agent.sessionId }).chat('More.'))
  const flags = ['--base-url', mock.baseUrl, '-m', MODEL, '--api-key', 'sk-own']
  expect(await runCli(project, ['-r', agent.sessionId, '-p', 'Last.', ...flags])).toMatchObject({ stdout: 'Three.\n' })
  expect(JSON.stringify(mock.requests.at(-1).messages)).toMatch(/List\..*One\..*More\..*Two\..*Last\./)
})

test('a reader that waits until the turn is over loses nothing', async () => {
  const project = projectWith()
  const store = new SessionStore(project.home, [project.root])
  const losesNothing = fc.asyncProperty(fc.array(fc.constantFrom('a', 'é', ' ', '\n', '😀')), async (parts) => {
    const text = `Say${parts.join('')}`
    const agent = project.agent([text])
    const chat = agent.chat('Go.')
    const { value: first } = await chat.next()
    await until(() => expect(store.open(agent.sessionId).read().at(-1).type).toBe('turn_end'))
    const { events, answer } = await finish(chat)
    expect([[first, ...events].map(({ delta }) => delta).join(''), answer]).toEqual([text, text])
  })
  await fc.assert(losesNothing, { seed: 12, numRuns: 8 })
})

test('leaving early or aborting ends the running command, and the chat goes on', async () => {
  const project = projectWith()
  const agent = project.agent([SLEEP, SLEEP, 'Back.'], ALLOW_ALL)
  for await (const { type } of agent.chat('Wait.')) if (type === 'tool_start' && (await pidIn(project))) break
  expect(isRunning(project.read('pid'))).toBe(false)

  project.write({ pid: '' })
  const stop = new AbortController()
  const aborted = finish(agent.chat('Wait again.', stop.signal))
  const pid = await pidIn(project)
  await expect(finish(agent.chat('Meanwhile.'))).rejects.toThrow('in the middle of a turn')
  stop.abort(new Error('Enough.'))
  await expect(aborted).rejects.toThrow('Enough.')
  expect(isRunning(pid)).toBe(false)
  await expect(finish(agent.chat('Never sent.', stop.signal))).rejects.toThrow('Enough.')
  expect((await finish(agent.chat('Hello?'))).answer).toBe('Back.')
})

test('a failure names its cause, and a pause as stuck is told from it', async () => {
  const project = projectWith()
  const { baseUrl } = await serve([], { apiKey: 'right' })
  const failure = await finish(project.agent(new LLM({ model: MODEL, baseUrl })).chat('Go.')).catch((error) => error)
  expect(failure.message).toContain('Incorrect API key')
  expect(failure).not.toBeInstanceOf(StuckError)

  const looping = project.agent(() => call('read_file', { file_path: 'gone.txt' }))
  const pause = await finish(looping.chat('Find it.')).catch((error) => error)
  expect(pause).toBeInstanceOf(StuckError)
  expect(pause.brief).toContain('Find it.')
})

const tool = (name, more) => ({ name, description: 'A tool.', run: () => 'Ran.', ...more })

test.each([
  [{ cwd: '/no/such/folder' }, 'There is no folder'],
  [{ mode: 'nope' }, 'There is no mode "nope"'],
  [{ resume: '../other' }, 'There is no chat "../other"'],
  [{ settings: { permissions: {} } }, '"permissions" is not a setting'],
  [{ llm: new LLM({ baseUrl: 'nowhere' }) }, 'The LLM: baseUrl'],
  [{ llm: new ScriptedLLM([]) }, 'The script has run out'],
  [{ tools: [tool('bash')] }, 'already a tool named "bash"'],
  [{ tools: [tool('tool')] }, 'already a tool named "tool"'],
  [{ tools: [tool('two words')] }, 'unlike "two words"'],
])('bad options %# are refused', async (options, message) => {
  await expect(finish(projectWith().agent(['Hi.'], options).chat('Go.'))).rejects.toThrow(message)
})

test('own tools are offered with their schema, and get only arguments that meet it', async () => {
  const properties = { n: { type: 'integer' }, unit: { type: ['string', 'null'] } }
  const parameters = { type: 'object', properties, required: ['n', 'unit'] }
  const run = vi.fn(({ n }) => (n < 0 ? Promise.reject(new Error('Too small.')) : { twice: 2 * n }))
  const mock = await serve([...['x', -1, 2].map((n) => call('double', { n, unit: null })), 'Four.'])
  const llm = new LLM({ model: MODEL, baseUrl: mock.baseUrl })
  const agent = projectWith().agent(llm, { tools: [tool('double', { parameters, run })] })
  expect((await finish(agent.chat('Go.'))).ends).toMatchObject([
    { outcome: 'error', output: expect.stringContaining('#/n') },
    { outcome: 'error', output: 'Too small.' },
    { outcome: 'ok', output: '{"twice":4}' },
  ])
  expect(run.mock.calls.map(([args]) => args)).toEqual([-1, 2].map((n) => ({ n, unit: null })))
  expect(mock.requests[0].tools.map((each) => each.function)).toContainEqual({
    ...{ name: 'double', description: 'A tool.', parameters },
  })
})

test('in plan mode only read-only tools run, and one that hangs does not hold up a cancellation', async () => {
  const stop = new AbortController()
  const hang = tool('hang', { readOnly: true, run: () => new Promise(() => stop.abort()) })
  const tools = [tool('look', { readOnly: true }), tool('change'), hang]
  const agent = projectWith().agent([call('look'), call('change'), 'Seen.', call('hang')], { tools, mode: 'Plan' })
  expect((await finish(agent.chat('Go.'))).ends).toMatchObject([{ outcome: 'ok' }, { outcome: 'denied' }])
  await expect(finish(agent.chat('On.', stop.signal))).rejects.toMatchObject({ name: 'AbortError' })
})

test("the terminal's commands are refused and not sent, unless a skill has the name", async () => {
  const project = projectWith({
    '.tiller/skills/diff/SKILL.md': '---\nname: diff\ndescription: Compares\n---\nCompare.',
  })
  const agent = project.agent(['Compared.'])
  await expect(finish(agent.chat('/save Mine'))).rejects.toThrow("/save is a command of Tiller's terminal")
  expect([agent.sessionId, (await finish(agent.chat('/diff'))).answer]).toEqual([undefined, 'Compared.'])
})

test('an option that is misspelt or of the wrong kind is refused at once', () => {
  expect(() => projectWith().agent([], { setings: {} })).toThrow('Agent has no option "setings"')
  expect(() => new LLM({ apikey: 'k' })).toThrow('LLM has no option "apikey"')
  expect(() => new ScriptedLLM('Hello.')).toThrow('a list of replies')
  expect(() => new Agent({ tools: { stock: tool('stock') } })).toThrow('tools must be a list')
  expect(() => new Agent({ onQuestion: true })).toThrow('onQuestion must be a function')
})

const touch = (name) => call('bash', { command: `node -e "fs.writeFileSync('${name}', '')"` })

test('with no callback what would ask is denied, whatever the project says', async () => {
  const project = projectWith({ '.tiller/config.jsonc': '{ "permissionLevel": "allowAll" }' })
  const { events, ends } = await finish(project.agent([touch('a'), 'No.']).chat('Go.'))
  expect(events[0]).toMatchObject({ type: 'notice', text: expect.stringContaining('tiller trust') })
  expect(ends).toMatchObject([{ outcome: 'denied' }])
  expect(existsSync(project.path('a'))).toBe(false)
})

test('the callback answers, only true allows, and its error ends the turn', async () => {
  const project = projectWith()
  const choose = call('tool', { name: 'ask_user', arguments: { question: 'Which?', options: ['Red', 'Blue'] } })
  const answers = [true, 'yes', 1, 'Blue']
  const onQuestion = vi.fn(async () => answers.shift() ?? Promise.reject(new Error('No more.')))
  const agent = project.agent([touch('a'), touch('b'), touch('c'), choose, 'Done.', touch('d')], { onQuestion })
  const { ends } = await finish(agent.chat('Go.'))
  expect(ends.map(({ outcome }) => outcome)).toEqual(['ok', 'denied', 'denied', 'ok'])
  expect(ends[3].output).toContain('Blue')
  expect(onQuestion.mock.calls[0][0]).toMatchObject({ action: 'run', subject: touch('a').calls[0].args.command })
  await expect(finish(agent.chat('On.'))).rejects.toThrow('No more.')
  expect(readdirSync(project.root)).toEqual(['a'])
})

test("the company's policy holds, and its endpoint never gets the key of another", async () => {
  const [company, own] = [await serve([touch('a'), 'Hi.']), await serve([])]
  const project = projectWith()
  const settings = { baseUrl: company.baseUrl, permission: { bash: 'deny' } }
  writeFiles(project.base, { 'policy.json': JSON.stringify({ version: 1, settings, allow: { models: [MODEL] } }) })
  vi.stubEnv('TILLER_POLICY', join(project.base, 'policy.json'))
  const ask = (llm) => finish(project.agent(new LLM({ model: MODEL, ...llm }), ALLOW_ALL).chat('Go.'))

  await expect(ask({ baseUrl: own.baseUrl, apiKey: 'sk-own' })).rejects.toThrow(`key is for ${own.baseUrl}`)
  await expect(ask({ model: 'other' })).rejects.toThrow('does not allow the model "other"')
  expect(company.requests).toEqual([])
  expect(await ask({ baseUrl: own.baseUrl })).toMatchObject({ answer: 'Hi.', ends: [{ outcome: 'denied' }] })
  expect(own.requests).toEqual([])
})

test("a key follows its LLM's provider, not the user's endpoint", async () => {
  const [usual, own] = [await serve([]), await serve(['Hi.'], { apiKey: 'sk-own' })]
  const project = projectWith({}, { TILLER_BASE_URL: usual.baseUrl })
  const settings = { providers: { deepseek: { baseUrl: own.baseUrl } } }
  const agent = project.agent(new LLM({ model: `deepseek/${MODEL}`, apiKey: 'sk-own' }), { settings })
  expect((await finish(agent.chat('Go.'))).answer).toBe('Hi.')
  expect([usual.requests, own.requests[0].model]).toEqual([[], MODEL])
})

test('importing changes nothing, and the process exits although a job was left running', async () => {
  const project = tempProject()
  linkTiller(project)
  const job = call('bash', { command: 'echo $$ > pid; exec sleep 60', background: true })
  const { stdout, stderr } = await runModule(
    project,
    `const state = () => JSON.stringify([Object.getOwnPropertyNames(globalThis), process.eventNames(), process.env])
    const before = state()
    const { Agent, ScriptedLLM } = await import('tiller')
    const llm = new ScriptedLLM(${JSON.stringify([job, call('bash', { command: 'until [ -s pid ]; do :; done' }), 'Up.'])})
    const agent = new Agent({ llm, ...${JSON.stringify(ALLOW_ALL)} })
    console.log(state() === before, (await import('node:fs')).existsSync(process.env.TILLER_HOME))
    for await (const { type, delta } of agent.chat('Go.')) if (type === 'text') console.log(delta)`,
  )
  expect([stdout, stderr]).toEqual(['true false\nUp.\n', ''])
  expect(isRunning(project.read('pid'))).toBe(false)
})
