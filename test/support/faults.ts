/** Kills and a soak. The tests run a little of each, and the benchmark all. */
import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import pidtree from 'pidtree'
import { expect, onTestFinished } from 'vitest'
import { projectFolder, SessionStore } from '../../src/node/session-store'
import { random } from '../bench/work/random'
import { call, expectWellFormed, startChat, until } from './chat'
import { runCli } from './cli'
import { isRunning, tempProject } from './files'
import { MODEL, startMockModel } from './mock-model'

const lines = (word) => Array.from({ length: 200 }, (_, index) => `${word} ${index}\n`).join('')
const FILES = { 'a.txt': lines('alpha'), 'b.txt': lines('beta'), 'c.txt': lines('gamma') }
const EDITED = FILES['a.txt'].replace('alpha 7\n', 'seven\n')
/** All that a file may ever hold. The shell makes a file before it writes to it. */
const WHOLE = {
  'a.txt': [FILES['a.txt'], EDITED, EDITED.replace('alpha 99\n', '')],
  'b.txt': [FILES['b.txt'], `${FILES['b.txt']}more\n`],
  'c.txt': [FILES['c.txt']],
  'moved.txt': [FILES['c.txt']],
  'made.txt': ['', 'made\n'],
  'new.txt': [lines('delta')],
}
const FACTS = ['Prices are in cents.', 'The tests need no network.']

export const remember = (text) => call('tool', { name: 'memory', arguments: { action: 'save', text } })
export const memoryPath = ({ home, root }) => join(projectFolder(home, root), 'memory', 'MEMORY.md')

/** The words fill the window, so that the chat is summarized on the way. `tag` marks the processes of one run. */
const work = (tag) =>
  [
    call('edit_file', { file_path: 'a.txt', old_string: 'alpha 7\n', new_string: 'seven\n' }),
    call('bash', { command: `echo more >> b.txt; echo made > made.txt # ${tag}` }),
    remember(FACTS[0]),
    call('write_file', { file_path: 'new.txt', content: lines('delta') }),
    call('bash', { command: `mv c.txt moved.txt # ${tag}` }),
    remember(FACTS[1]),
    call('edit_file', { file_path: 'a.txt', old_string: 'alpha 99\n', new_string: '' }),
  ].map((step, index) => ({ ...step, text: lines(`Thought ${index}`) }))

/** A model that gives `next()` to each request, except one for a summary. It keeps no request. */
async function startModel(next, contextWindow) {
  function answer(body) {
    mock.script.push(answer)
    mock.requests.length = 0
    return body.messages.at(-1).content?.includes('<compaction-request>') ? 'Finished: some of it.' : next(body)
  }
  const mock = await startMockModel([answer], { contextWindow })
  onTestFinished(mock.close)
  return mock
}

export const filesOf = ({ root, read }) =>
  Object.fromEntries(readdirSync(root).flatMap((name) => (name === '.git' ? [] : [[name, read(name)]])))

/** Runs the work, killed at a moment if one is given, and checks all that must hold afterwards. */
async function survive({ at = '', how = '', isRepository = false }) {
  const project = tempProject(FILES)
  if (isRepository) project.commit()
  const tag = basename(project.base)
  const [steps, requests] = [work(tag), []]
  const mock = await startModel((body) => requests.push(body) && (steps.shift() ?? 'Done.'), 8000)
  const { code, stdout, stderr } = await runCli(project, ['-p', `Work. ${tag}`, '--yes', '--json'], {
    ...{ TILLER_MODEL: MODEL, TILLER_BASE_URL: mock.baseUrl, KILL_AT: String(at), KILL_HOW: how },
    NODE_OPTIONS: `--require ${JSON.stringify(resolve('test/support/kill-switch.cjs'))}`,
  })
  await until(() => expect(execFileSync('ps', ['-ww', '-eo', 'args'], { encoding: 'utf8' })).not.toContain(tag))
  steps.length = 0
  const told = stdout.split('\n').slice(0, -1).map(JSON.parse)
  const [stored] = new SessionStore(project.home, [project.root]).list()
  const chat = await startChat({ project, mock, resume: stored?.id })
  const history = chat.session.history()

  // Whatever the user was told of is stored, and every file is whole.
  const said = (events) => events.filter(({ type }) => ['queued', 'user', 'assistant', 'result'].includes(type))
  expect(said(history).slice(0, said(told).length)).toEqual(said(told))
  for (const [name, text] of Object.entries(filesOf(project))) expect(WHOLE[name], name).toContain(text)
  const memory = () => (existsSync(memoryPath(project)) ? readFileSync(memoryPath(project), 'utf8') : '')
  const saved = told.filter(({ type, text }) => type === 'result' && text === 'Done.').length
  for (const fact of FACTS.slice(0, saved)) expect(memory()).toContain(fact)
  const first = history.find(({ type }) => type === 'user')
  const end = history.at(-1)
  if (first && end.outcome !== 'done') expect(end.problem.message).toMatch(/closed in the middle of this turn/)

  expect(await chat.say('Carry on.')).toEqual({ type: 'turn_end', outcome: 'done' })
  for (const request of requests) expectWellFormed(request)
  if (first) expect((await chat.session.undo.rewind(first.id, 'files')).left).toEqual([])
  expect(filesOf(project)).toEqual(FILES)
  for (const fact of FACTS) expect(memory()).not.toContain(fact)
  await chat.session.close()
  mock.close()
  return { wasKilled: code === null, history, moments: Number(/Moments: (\d+)/.exec(stderr)?.[1]) }
}

/** Kills the built command `count` times. Gives each chat as it was next opened. */
export async function kill(count, seed) {
  const { history, moments } = await survive({})
  expect(history).toContainEqual(expect.objectContaining({ type: 'compaction', kind: 'summary' }))
  const { int, pick } = random(seed)
  const hows = ['before', 'during', 'after', 'later']
  const plans = Array.from({ length: count }, () => ({
    at: int(1, moments),
    how: pick(hows),
    isRepository: pick([0, 1]),
  }))
  const chats = []
  async function lane() {
    for (let plan = plans.pop(); plan; plan = plans.pop()) {
      const { wasKilled, history } = await survive(plan).catch((cause) => {
        throw new Error(`Lost something to the kill ${JSON.stringify(plan)}`, { cause })
      })
      // A run can end before a delayed kill.
      if (wasKilled) chats.push(history)
      else plans.push({ ...plan, at: plan.at - 1 })
    }
  }
  await Promise.all([lane(), lane(), lane(), lane()])
  return chats
}

function liveBytes() {
  setFlagsFromString('--expose-gc')
  runInNewContext('gc')()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}

/** One turn of edits, reads and commands. Gives the live memory and the time after each quarter of it. */
export async function soak(count) {
  const marks = []
  let step = 0
  function next() {
    if (step > 0 && step % (count / 4) === 0) marks.push({ bytes: liveBytes(), at: performance.now() })
    const number = step++
    const file_path = `part-${Math.floor(number / 5) % 20}.txt`
    if (number >= count) return 'Done.'
    if (number % 100 === 4) return call('bash', { command: `sleep 600 & echo $! >> ../pids; echo ${number}` })
    if (number % 25 === 9) return call('bash', { command: `echo ${number} | tee last.txt` })
    if (number % 25 === 19) return call('grep', { pattern: `Seven ${number - 2}` })
    if (number % 5 === 1) return call('write_file', { file_path, content: lines(`Step ${number}`) })
    if (number % 5 === 0 || number % 5 === 4) return call('read_file', { file_path })
    return call('edit_file', { file_path, old_string: ` ${100 + (number % 5)}\n`, new_string: ` Seven ${number}.\n` })
  }
  const before = await pidtree(process.pid)
  const project = tempProject(Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`part-${n}.txt`, `${n}\n`])))
  const chat = await startChat({ project, mock: await startModel(next, 16_000) })
  const troubles = []
  chat.session.subscribe((event) => {
    if (event.type === 'result' && event.outcome !== 'ok') troubles.push(event)
    // The test's own record would be most of the memory.
    if (event.type !== 'turn_end') chat.events.length = 0
  })
  const start = performance.now()
  expect(await chat.say()).toEqual({ type: 'turn_end', outcome: 'done' })
  expect(troubles).toEqual([])
  await chat.session.close()
  const started = readFileSync(join(project.base, 'pids'), 'utf8').trim().split('\n')
  const strays = async () => [...started, ...(await pidtree(process.pid))].filter((pid) => !before.includes(pid))
  await until(async () => expect((await strays()).filter(isRunning)).toEqual([]))
  return {
    quarters: marks.map(({ bytes, at }, index) => ({ bytes, ms: at - (marks[index - 1]?.at ?? start) })),
    logBytes: statSync(join(chat.log.folder, 'log.jsonl')).size,
    background: started.length,
  }
}
