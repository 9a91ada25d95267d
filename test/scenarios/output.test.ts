import { readFileSync, statSync } from 'node:fs'
import { expect, test } from 'vitest'
import { call, play } from '../support/chat'

const bash = (command) => call('bash', { command })
const savedFile = (text) => /whole output is in (.*)\]/.exec(text)[1]

const SUITE = `import { test } from 'node:test'
for (let n = 0; n < 100; n++) test('case ' + n, () => {
  if (n === 50) throw new Error('out of stock')
})
`

test('the model gets the failure and the totals of a test run, and the user all of it', async () => {
  const readPasses = ({ messages }) => call('read_file', { file_path: savedFile(messages.at(-1).content), limit: 9 })
  const chat = await play({ 'run.mjs': SUITE }, [bash('FORCE_COLOR=1 node run.mjs | tail -n 900'), readPasses])
  const [{ text, view }, read] = chat.of('result')
  expect(text).toMatch(/50 passing lines.*out of stock.*run\.mjs:3.*49 passing lines.*pass 99.*fail 1/s)
  expect(text).not.toContain('case 1')
  expect(view.output.match(/(?:ok \d+ -|[✔✖]) case/g).length).toBeGreaterThanOrEqual(100)
  expect(readFileSync(savedFile(text), 'utf8').trimEnd()).toBe(view.output)
  expect(read.text).toContain('case 0')
})

test('a log that is read with cat is not folded', async () => {
  const log = `${'✓ one more check\n'.repeat(300)}300 passed`
  expect((await play({ log }, [bash('cat log')])).results()).toEqual([log])
})

test.each(['for f in log; do cat $f; done', 'if true; then cat log; fi', 'echo log | xargs cat', "bash -c 'cat log'"])(
  'nor is one that is read with %s',
  async (command) => {
    const log = `${'ok 1 - one more expected row\n'.repeat(80)}1..80`
    expect((await play({ log }, [bash(command)])).results()).toEqual([log])
  },
)

const ticks = '✓ one more case works fine\n'.repeat(900)
const LONG_RUN = `${ticks}AssertionError: 1043 != 1200\n${ticks}`

test('the failure of a pre-commit hook reaches the model', async () => {
  const setUp = 'git init -q . && chmod +x hooks/pre-commit'
  const commit = 'git -c core.hooksPath=hooks -c user.name=a -c user.email=a@example.com commit --allow-empty -m a'
  const chat = await play({ log: LONG_RUN, 'hooks/pre-commit': '#!/bin/sh\ncat log; exit 1' }, [
    bash(setUp),
    bash(commit),
  ])
  expect(chat.results()[1]).toMatch(/1043 != 1200.*Exit code 1/s)
})

test('a reader that has too much keeps both ends, unless it failed', async () => {
  const [read, failed] = (await play({ log: LONG_RUN }, [bash('cat log'), bash('cat log absent log')])).results()
  expect(read).toMatch(/KB cut here/)
  expect(failed).toMatch(/1043 != 1200.*absent: No such file/s)
})

test('a failure survives in the middle of more output than is kept in memory', async () => {
  const passes = 'yes "ok 1 - adds up" | head -n 200000'
  const script = `${passes}; echo "not ok 2 - rounds"; ${passes}; echo "# fail 1"`
  const chat = await play({ 'check.sh': script }, [bash('sh check.sh')])
  const [{ text, view }] = chat.of('result')
  const count = '[200,000 passing lines]'
  expect(text).toBe(`${count}\nnot ok 2 - rounds\n${count}\n# fail 1\n[The whole output is in ${view.file}]`)
  expect(statSync(view.file).size).toBe(400_000 * 15 + 27)
})
