/** One child against eight, through the built command line, with a model that takes 500 ms a step. */
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { startCli } from '../support/cli'
import { call, MODEL, startMockModel } from '../support/mock-model'
import { create, gitProject } from '../support/orchestrator'
import { team } from '../support/team'
import { machine, median, ms, RUNS, report, size, times } from './support/figures'

const STEP_MS = 500
const source = (n) => `export const value = ${n}\n${'// A line of the module.\n'.repeat(200)}`
const files = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`src/m${n}.txt`, source(n)]))
const slowly = (step) => () => sleep(STEP_MS, step)

const work = (n) =>
  [
    call('grep', { pattern: `value = ${n}$` }),
    ...[n, n + 10, n + 20].map((each) => call('read_file', { file_path: `src/m${each}.txt` })),
    call('edit_file', { file_path: `src/m${n}.txt`, old_string: 'value', new_string: 'renamed' }),
    call('write_file', { file_path: `new${n}.txt`, content: 'New.\n' }),
    call('bash', { command: `cp new${n}.txt copy${n}.txt` }),
    'Done.',
  ].map(slowly)

async function run(children) {
  const names = Array.from({ length: children }, (_, n) => `Task ${n}`)
  const Manage = [create(...names), ...Array(children + 1).fill('Noted.')].map(slowly)
  const mock = await startMockModel(
    team({ Manage, ...Object.fromEntries(names.map((name, n) => [name, work(n)])) }).script,
  )
  const args = ['--base-url', mock.baseUrl, '-m', MODEL, '--mode', 'orchestrator', '--yes', '--json', '-p', 'Manage']
  const project = gitProject(files)
  const start = performance.now()
  const { child, finished } = startCli(project, args, { TILLER_EXPERIMENTAL_ORCHESTRATOR: '1' })
  let peak = 0
  child.stdout.on('data', (text) => {
    if (text.includes('"state":"done"')) peak = peakMemory(child.pid) || peak
  })
  const { code, stdout } = await finished
  const time = performance.now() - start
  mock.close()
  expect(code).toBe(0)
  expect(stdout.match(/"state":"done".*"files":\["copy\d.txt","new\d.txt","src\/m\d.txt"\]/g)).toHaveLength(children)
  return { time, peak }
}

function peakMemory(pid) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024
  } catch {
    return 0
  }
}

test('orchestrator', async () => {
  const runs = { 1: [], 8: [] }
  for (let round = 0; round < RUNS; round++) for (const children of [1, 8]) runs[children].push(await run(children))
  const of = (children, figure) => median(runs[children].map((each) => each[figure]))
  report(
    'orchestrator',
    [
      ['', 'One child', 'Eight', 'Result', 'Target'],
      ['Time', ms(of(1, 'time')), ms(of(8, 'time')), times(of(8, 'time') / of(1, 'time')), '1.3×'],
      [
        'Peak memory',
        size(of(1, 'peak')),
        size(of(8, 'peak')),
        `${size((of(8, 'peak') - of(1, 'peak')) / 7)} a child`,
        '15 MB',
      ],
    ],
    machine(),
  )
})
