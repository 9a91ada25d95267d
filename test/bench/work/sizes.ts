/** Each feature on a usual input and on a very large one. */
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { resolve } from 'node:path'
import { projectFolder } from '../../../src/node/session-store'
import { call } from '../../support/mock-model'
import { writeFiles } from '../../support/write-files'

const range = (count, make) => Array.from({ length: count }, (_, n) => make(n))
const named = (count, make) => Object.fromEntries(range(count, make))
const bash = (command) => call('bash', { command })

function commit(root, files) {
  writeFiles(root, files)
  // Git would otherwise pack so many files in the background, while the steps are timed.
  const settings = ['user.name=Test', 'user.email=test@example.com', 'gc.auto=0', 'commit.gpgSign=false']
  for (const args of ['init -q', 'add -A', 'commit -qm Commit'])
    execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args.split(' ')], { cwd: root })
}

/**
 * `fill` writes the input of a size into a project and a home. A row's `step` is timed from the model's reply to its
 * next request, which must hold `shows`. Without one, it is the time to the first request, or to the last if `isWhole`.
 */
export const CASES = [
  {
    fill: ({ root }, count) =>
      commit(
        root,
        named(count, (n) => [`src/p${n % 300}/m${n}.txt`, `export const name${n} = ${n}\n`]),
      ),
    sizes: { '100 files': 100, '100,000 files': 100_000 },
    rows: {
      Start: {},
      Grep: { step: () => call('grep', { pattern: 'name42 ' }), shows: 'm42.txt' },
      Glob: { step: () => call('glob', { pattern: '**/m42.txt' }), shows: 'm42.txt' },
    },
  },
  {
    fill: ({ root }, bytes) =>
      commit(root, { 'big.txt': range(bytes / 40, (n) => `const value${n} = compute(${n})`.padEnd(39)).join('\n') }),
    sizes: { '20 KB': 20_000, '20 MB': 20e6 },
    rows: {
      'Read a file': { step: () => call('read_file', { file_path: 'big.txt' }), shows: 'value1 ' },
      'Edit a file': {
        step: () => call('edit_file', { file_path: 'big.txt', old_string: 'value7 ', new_string: 'value7  ' }),
        shows: 'Edited',
      },
    },
  },
  {
    fill: ({ root }, bytes) =>
      commit(root, { 'noise.sh': `yes 'a line of what a busy build prints' | head -c ${bytes}; echo; echo The end` }),
    sizes: { '10 KB': 10_000, '1 GB': 1e9 },
    rows: { 'Output with nothing to report': { step: () => bash('sh noise.sh'), shows: 'The end' } },
  },
  {
    fill: ({ root }, count) =>
      commit(root, {
        'test.sh': `seq -f 'ok %.0f - rounds a total' ${count}; echo 'not ok - adds tax'; seq -f 'ok %.0f' 500`,
      }),
    sizes: { '500 tests': 500, '2,000,000 tests': 2e6 },
    rows: { 'Output of tests': { step: () => bash('sh test.sh'), shows: 'adds tax' } },
  },
  {
    fill: ({ root }, count) =>
      writeFiles(
        root,
        named(count, (n) => [
          `.tiller/skills/s${n}/SKILL.md`,
          `---\ndescription: Handles case ${n} of the billing run\n---\nSteps.\n`,
        ]),
      ),
    sizes: { '5 skills': 5, '500 skills': 500 },
    rows: {
      'Start with skills': {},
      'Search skills': { step: () => call('skill', { query: 'billing case 3' }), shows: 's3' },
    },
  },
  {
    fill({ home }, count) {
      const args = [resolve('test/support/mcp-server.mjs'), JSON.stringify({ count })]
      writeFiles(home, { 'config.jsonc': JSON.stringify({ mcp: { servers: { work: { command: 'node', args } } } }) })
    },
    sizes: { '20 tools': 20, '2,000 tools': 2000 },
    rows: {
      'Start with an MCP server': {},
      'Search its tools': {
        step: () => call('mcp_tool_search', { query: 'archive a ticket' }),
        shows: 'archive_ticket',
      },
    },
  },
  {
    fill({ root, home }, count) {
      const facts = range(count, (n) => `- Module m${n} is owned by team t${n}. (2027-01-01, chat a)\n`)
      writeFiles(projectFolder(home, root), { 'memory/MEMORY.md': `## Facts\n${facts.join('')}` })
    },
    sizes: { '20 entries': 20, '5,000 entries': 5000 },
    rows: {
      'Start with memory': {},
      'Search memory': { step: () => call('memory', { action: 'search', text: 'm7' }), shows: 't7' },
      'Save to memory': {
        step: () => call('memory', { action: 'save', text: `Fact ${performance.now()}` }),
        shows: 'Done',
      },
    },
  },
  {
    fill: ({ home }, count) =>
      writeFiles(home, {
        'workflows/job.js': `export const meta = {}\nawait parallel(Array.from({ length: ${count} }, (_, n) => () => agent('Say ' + n, { tools: [] })))\nreturn 'All done.'`,
      }),
    sizes: { '5 agents': 5, '500 agents': 500 },
    rows: { 'A whole workflow': { prompt: '/job', isWhole: true } },
  },
]

/** Times one row. `converse` sends the prompt to the mock, through some interface, and resolves when the turn has ended. */
export async function timeRow(mock, { step, shows, prompt = 'Go.', isWhole }, converse) {
  const times = []
  const reply = () => {
    mock.script.push(reply)
    times.push(performance.now())
    return step && times.length === 1 ? step() : 'All done.'
  }
  mock.requests.length = 0
  mock.script.splice(0, mock.script.length, reply)
  const start = performance.now()
  await converse(prompt)
  if (shows) assert.match(mock.requests[1].messages.findLast(({ role }) => role === 'tool').content, new RegExp(shows))
  return step ? times[1] - times[0] : times.at(isWhole ? -1 : 0) - start
}
