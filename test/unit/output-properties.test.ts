import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withoutControls } from '../../src/core/text'
import { markOf, mayHaveTrouble } from '../../src/tools/output/marks'
import { present } from '../fixtures/output/present'

const check = (property) => fc.assert(property, { seed: 7, numRuns: 200 })

const command = fc.constantFrom('npm test', 'make', './check.sh', 'npm test && git diff')
const budget = fc.integer({ min: 1500, max: 24_000 })
const HARMLESS = [
  '  ✓ reports an error',
  'ok 1 - adds\n  ---\n  duration_ms: 1\n  ...',
  '=== RUN   TestAdds',
  'Compiling shop v0.1.0',
  'cc -c shop.c',
  'debug 世界 😀',
  '    at run (node:internal/main:1:2)',
  'warning: deprecated',
  '',
]
const FAILURES = [
  '  ✗ rounds\n    expected 1 to be 2\n    at test/a.js:7:1',
  'not ok 9 - rounds\n  ---\n  location: a.js:7:1\n  ...',
  "a.c:7:1: error: 'b' undeclared\n    7 | b;",
  '    a_test.go:7: got 1, want 2\n--- FAIL: TestRounds',
  'Traceback (most recent call last):\n  File "a.py", line 7\n    b()\nKeyError: 1',
]
const runsOf = (pieces, end) =>
  fc
    .array(fc.tuple(fc.constantFrom(...pieces), fc.oneof(fc.constant(1), fc.nat(300))), { maxLength: 20 })
    .map((runs) => runs.map(([piece, count]) => (piece + end).repeat(count)).join(''))
const report = runsOf([...HARMLESS, '  ✗ rounds', '    expected:', '    at a.js:1:2', '9 passed'], '\n')

test('the result does not depend on how the stream is chunked', async () => {
  const controls = ['\r', '\b', '\n', '\x1b', '\x1b[31m', '\x1b[7A', '\x1b[B', '\x1b[2K', '\x1b[J', '\x1b]0;a\x1b\\']
  const drawing = runsOf([...controls, 'text', 'wide😀'.repeat(30), `${'row'.repeat(20)}\r\n`], '')
  const output = fc.array(fc.oneof(report, drawing), { maxLength: 4 }).map((parts) => parts.join(''))
  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 9000 })), { minLength: 1 })
  await check(
    fc.asyncProperty(command, output, sizes, budget, async (command, output, sizes, budget) => {
      const characters = [...output]
      const chunks = []
      for (let at = 0; at < characters.length; ) {
        const end = at + sizes[chunks.length % sizes.length]
        chunks.push(characters.slice(at, end).join(''))
        at = end
      }
      expect(await present(command, chunks, budget)).toEqual(await present(command, output, budget))
    }),
  )
})

test('apart from its notes, the result is a subsequence of the lines, and it fits', async () => {
  await check(
    fc.asyncProperty(command, report, budget, async (command, report, budget) => {
      const output = `Error: first\n${report}last`
      const { text } = await present(command, output, budget)
      const remaining = output.split('\n').values()
      const isLater = (line) => {
        for (const candidate of remaining) if (candidate === line) return true
        return false
      }
      expect(text.split('\n').filter((line) => !line.startsWith('[') && !isLater(line))).toEqual([])
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget)
    }),
  )
})

test('a failure planted anywhere survives', async () => {
  const failure = fc.constantFrom(...FAILURES)
  const noise = runsOf(HARMLESS, '\n')
  await check(
    fc.asyncProperty(command, noise, failure, noise, budget, async (command, before, failure, after, budget) => {
      expect((await present(command, `${before}${failure}\n${after}`, budget)).text).toContain(failure)
    }),
  )
})

test('deep in a huge log, each kind of trouble survives with its context and its line number', async () => {
  const log = (count) => 'handled a request for the list of orders\n'.repeat(count)
  const troubles = [
    ...FAILURES,
    'warning: low on memory',
    'see lib/a.py, line 7',
    `FAIL\n${'  detail\n'.repeat(1500)}  end`,
  ]
  const output = `${log(100_000)}${troubles.map((trouble, n) => `${trouble}\n${log(3000 + 37 * n)}`).join('')}last`
  const { text } = await present('./serve.sh', output.match(/.{1,65536}/gs))
  for (const trouble of troubles) expect(text).toContain(trouble)
  const lines = output.split('\n')
  let number = 0
  for (const line of text.split('\n').slice(0, -1)) {
    const [, last] = /^\[lines? (?:\d+-)?(\d+) cut]$/.exec(line) ?? []
    if (last) number = Number(last)
    else expect(line).toBe(lines[number++])
  }
  expect(number).toBe(lines.length)
})

test('the search that lets lines be skipped misses no trouble in real output', () => {
  const folder = 'test/fixtures/output'
  const captures = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.txt'))
  const lines = captures.flatMap((name) => withoutControls(readFileSync(join(folder, name), 'utf8')).split('\n'))
  const marked = (...marks) => lines.filter((line) => marks.includes(markOf(line.trim(), false)))
  expect(marked('failure').length).toBeGreaterThan(100)
  expect(marked('failure').filter((line) => !mayHaveTrouble(line, false))).toEqual([])
  expect(marked('warning', 'location').filter((line) => !mayHaveTrouble(line, true))).toEqual([])
})
