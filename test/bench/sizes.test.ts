/** Each feature through the built command line, on a usual input and on a very large one. */
import { expect, test } from 'vitest'
import { startCli } from '../support/cli'
import { tempProject, writeFiles } from '../support/files'
import { memoryOf } from '../support/memory'
import { call, MODEL, startMockModel } from '../support/mock-model'
import { machine, median, ms, RUNS, report, size, sum } from './support/figures'
import { processTree, residentBytes } from './support/memory'

const range = (count, make) => Array.from({ length: count }, (_, n) => make(n))
const lines = (bytes) => range(bytes / 40, (n) => `const value${n} = compute(${n})`.padEnd(39)).join('\n')
const inGit = (files) => {
  const project = tempProject(files)
  // Git would otherwise pack so many files in the background, while the steps are timed.
  project.git('init', '-q')
  project.git('config', 'gc.auto', '0')
  project.commit()
  return project
}
const modules = (count) =>
  Object.fromEntries(range(count, (n) => [`src/p${n % 300}/m${n}.txt`, `export const name${n} = ${n}\n`]))
const bash = (command) => call('bash', { command })

/**
 * `make` gives a project for a size. `steps` are timed from the model's reply to its next request, which must hold
 * `shows`. Without steps, it is the time to the first request, or to the end if there is none.
 */
const CASES = [
  {
    make: (count) => inGit(modules(count)),
    sizes: { '100 files': 100, '100,000 files': 100_000 },
    rows: {
      Start: {},
      Grep: { step: call('grep', { pattern: 'name42 ' }), shows: 'm42.txt' },
      Glob: { step: call('glob', { pattern: '**/m42.txt' }), shows: 'm42.txt' },
    },
  },
  {
    make: (bytes) => inGit({ 'big.txt': lines(bytes) }),
    sizes: { '20 KB': 20_000, '20 MB': 20e6 },
    rows: {
      'Read a file': { step: call('read_file', { file_path: 'big.txt' }), shows: 'value1 ' },
      'Edit a file': {
        step: call('edit_file', { file_path: 'big.txt', old_string: 'value7 ', new_string: 'value7  ' }),
        shows: 'Edited',
      },
    },
  },
  {
    make: (bytes) =>
      inGit({ 'noise.sh': `yes 'a line of what a busy build prints' | head -c ${bytes}; echo; echo The end` }),
    sizes: { '10 KB': 10_000, '1 GB': 1e9 },
    rows: { 'Command output': { step: bash('sh noise.sh'), shows: 'The end' } },
  },
  {
    make: (count) =>
      tempProject(
        Object.fromEntries(
          range(count, (n) => [
            `.tiller/skills/s${n}/SKILL.md`,
            `---\ndescription: Handles case ${n} of the billing run\n---\nSteps.\n`,
          ]),
        ),
      ),
    sizes: { '5 skills': 5, '500 skills': 500 },
    rows: {
      'Start with skills': {},
      'Search skills': { step: call('skill', { query: 'billing case 3' }), shows: 's3' },
    },
  },
  {
    make(count) {
      const project = tempProject()
      memoryOf(project).write(
        `## Facts\n${range(count, (n) => `- Module m${n} is owned by team t${n}. (2027-01-01, chat a)\n`).join('')}`,
      )
      return project
    },
    sizes: { '20 entries': 20, '5,000 entries': 5000 },
    rows: {
      'Start with memory': {},
      'Search memory': { step: call('memory', { action: 'search', text: 'm7' }), shows: 't7' },
      'Save to memory': {
        step: () => call('memory', { action: 'save', text: `Fact ${performance.now()}` }),
        shows: 'Done',
      },
    },
  },
  {
    make(count) {
      const project = tempProject()
      writeFiles(project.home, {
        'workflows/job.js': `export const meta = {}\nawait parallel(Array.from({ length: ${count} }, (_, n) => () => agent('Say ' + n, { tools: [] })))`,
      })
      return project
    },
    sizes: { '5 agents': 5, '500 agents': 500 },
    rows: { 'A whole workflow': { prompt: '/job', isWhole: true } },
  },
]

async function measure(project, { step, shows, prompt = 'Go.', isWhole }) {
  const times = []
  const reply = () => {
    times.push(performance.now())
    return step && times.length === 1 ? (typeof step === 'function' ? step() : step) : 'Done.'
  }
  const mock = await startMockModel({ shift: () => reply })
  const start = performance.now()
  const { child, finished } = startCli(project, ['--base-url', mock.baseUrl, '-m', MODEL, '--yes', '-p', prompt])
  const samples = [0]
  const sampler = setInterval(() => samples.push(sum(processTree(child.pid).map(residentBytes))), 50)
  const { code, stderr } = await finished
  const end = performance.now()
  clearInterval(sampler)
  mock.close()
  expect(code, stderr).toBe(0)
  if (shows) expect(mock.requests[1].messages.findLast(({ role }) => role === 'tool').content).toContain(shows)
  return { time: step ? times[1] - times[0] : (isWhole ? end : times[0]) - start, peak: Math.max(...samples) }
}

test('sizes', async () => {
  const table = []
  for (const { make, sizes, rows } of CASES) {
    const cells = Object.fromEntries(Object.keys(rows).map((name) => [name, []]))
    for (const [label, amount] of Object.entries(sizes)) {
      const project = make(amount)
      for (const [name, row] of Object.entries(rows)) {
        const runs = []
        while (runs.length < RUNS) runs.push(await measure(project, row))
        cells[name].push(
          label,
          `${ms(median(runs.map(({ time }) => time)))}, ${size(median(runs.map(({ peak }) => peak)))}`,
        )
      }
    }
    table.push(...Object.entries(cells).map(([name, own]) => [name, ...own]))
  }
  report('sizes', [['', 'Usual', 'Time, peak memory', 'Large', 'Time, peak memory'], ...table], machine())
})
