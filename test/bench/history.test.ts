/** What a long history costs: to list, to index, to search, and to a chat that does none of these. */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { searchHistory } from '../../src/node/history'
import { startCli } from '../support/cli'
import { tempProject } from '../support/files'
import { ran, storeOf, write } from '../support/stored-chats'
import { machine, median, ms, RUNS, report, size, sum } from './support/figures'
import { residentBytes } from './support/memory'
import { repositoryOf, runAgent } from './support/run-agent'
import { chores } from './work/chores'
import { pastChat } from './work/past-chats'

const [CHATS, STEPS] = [1000, 200]
const NEEDLE = 'ECONNRESET in flushLedgerBatch'
/** Each with what its first hit must show. */
const QUERIES = [
  ['a rare name', 'flushLedgerBatch', NEEDLE],
  ['an error message', 'AssertionError: expected 2040 to equal 1200', 'expected 2040'],
  ['Chinese', '连接超时', '连接超时'],
  ['ten words that every chat has', 'input options result item store error amount status region owner', ''],
]

setFlagsFromString('--expose-gc')
function heldBytes() {
  runInNewContext('gc(); gc()')
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}

async function timed(action, runs = 3 * RUNS) {
  const times = []
  while (times.length < runs) {
    const start = performance.now()
    await action()
    times.push(performance.now() - start)
  }
  return ms(median(times))
}

async function find(store, query, expected) {
  const [hit] = await searchHistory(store, query, { limit: 20 })
  expect(hit.snippet).toContain(expected)
}

/** The time and peak memory of a whole process. */
async function oneShot(project, args, expected, runs = RUNS) {
  let peak = 0
  const time = await timed(async () => {
    const { child, finished } = startCli(project, args)
    const sampler = setInterval(() => {
      peak = Math.max(peak, residentBytes(child.pid))
    }, 10)
    const { stdout } = await finished.finally(() => clearInterval(sampler))
    expect(stdout).toContain(expected)
  }, runs)
  return `${time}, ${size(peak)}`
}

const sizes = (store) =>
  `${size(sum(store.stored().map(({ folder }) => statSync(join(folder, 'index.bin')).size)))} for ${size(sum(store.stored().map((chat) => chat.size)))}`

test('1,000 chats of 200 steps', async () => {
  const work = chores(['read'])
  const [project, empty] = [repositoryOf(work.files), repositoryOf(work.files)]
  const store = storeOf(project)
  for (let seed = 0; seed < CHATS; seed++)
    write(store, [pastChat(seed, STEPS, project.root), seed === CHATS / 2 ? ran('npm start', NEEDLE) : []])

  const rows = [['List the chats', '100 ms', await timed(() => expect(store.list()).toHaveLength(CHATS))]]
  const before = heldBytes()
  rows.push([
    'First search, as a process: time and peak memory',
    '',
    await oneShot(project, ['sessions', NEEDLE], NEEDLE, 1),
  ])
  rows.push(['Size of the index, for that of the logs', '', sizes(store)])
  for (const [name, query, expected] of QUERIES)
    rows.push([`Warm search: ${name}`, '100 ms', await timed(() => find(store, query, expected))])
  rows.push(['Memory held after those searches', '', size(heldBytes() - before)])
  rows.push(['`tiller sessions QUERY`, warm', '', await oneShot(project, ['sessions', NEEDLE], NEEDLE)])
  rows.push(['`tiller sessions QUERY`, with no chats', '', await oneShot(empty, ['sessions', NEEDLE], '')])

  // They take turns, so that a change in the machine's load falls on both alike.
  const starts = [[], []]
  for (let round = 0; round < 3 * RUNS; round++)
    for (const [index, each] of [empty, project].entries())
      starts[index].push((await runAgent(work, { project: each })).startMs)
  rows.push(['Start to first request, with no chats', '', ms(median(starts[0]))])
  rows.push(['Start to first request, with 1,000', 'the same', ms(median(starts[1]))])
  report('history', [['1,000 chats of 200 steps', 'Target', 'Tiller'], ...rows], machine())
})

test('a chat ten times as long', async () => {
  const columns = []
  for (const steps of [STEPS, 10 * STEPS]) {
    const project = tempProject()
    const store = storeOf(project)
    const log = write(store, [pastChat(1, steps, project.root), ran('npm start', NEEDLE)])
    const search = () => find(store, NEEDLE, NEEDLE)
    const delay = monitorEventLoopDelay({ resolution: 1 })
    await searchHistory(storeOf(), 'load the code', { limit: 1 })
    delay.enable()
    const cold = await timed(search, 1)
    const grown = await timed(() => {
      write(store, [ran('ls', 'a.txt')], log)
      return search()
    })
    delay.disable()
    columns.push([cold, grown, ms(delay.max / 1e6), await timed(search), sizes(store)])
  }
  const names = [
    'First search',
    'Search after one more step',
    'Longest hold on the event loop in those',
    'Warm search',
    'Size of the index, for that of the log',
  ]
  const rows = names.map((name, row) => [name, ...columns.map((column) => column[row])])
  report('history-long', [['One chat', '200 steps', '2,000 steps'], ...rows], machine())
})
