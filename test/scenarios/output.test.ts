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

test('a failure survives in the middle of more output than is kept in memory', async () => {
  const passes = 'yes "ok 1 - adds up" | head -n 200000'
  const script = `${passes}; echo "not ok 2 - rounds"; ${passes}; echo "# fail 1"`
  const chat = await play({ 'check.sh': script }, [bash('sh check.sh')])
  const [{ text, view }] = chat.of('result')
  const count = '[200,000 passing lines]'
  expect(text).toBe(`${count}\nnot ok 2 - rounds\n${count}\n# fail 1\n[The whole output is in ${view.file}]`)
  expect(statSync(view.file).size).toBe(400_000 * 15 + 27)
})
