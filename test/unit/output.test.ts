import { describe, expect, test } from 'vitest'
import { parseCommand } from '../../src/core/shell'
import { purposeOf } from '../../src/tools/output/purpose'
import { FIXTURES, missingFrom } from '../fixtures/output/index.mjs'
import { present } from '../fixtures/output/present'

const lines = (count, write) => Array.from({ length: count }, (_, n) => `${write(n)}\n`).join('')
const passes = (count) => lines(count, (n) => `  ✓ handles case ${n}`)
const POINTER = '[The whole output is in /saved/output.txt]'

describe.each(FIXTURES)('real output: $name', (fixture) => {
  const { command, output } = fixture

  test.each([24_000, 4000])('keeps every failure, location and total within %i bytes', async (budget) => {
    const { text } = await present(command, output, budget)
    expect(missingFrom(text, fixture)).toEqual([])
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget)
    expect(text.replace(/[\n\t]/g, '')).not.toMatch(/\p{Cc}/u)
  })

  test('keeps them behind an unknown script too', async () => {
    expect(missingFrom((await present('./check.sh', output)).text, fixture)).toEqual([])
  })

  test('is saved and named once if it was cut, and otherwise left as it is', async () => {
    const { text, view, saved } = await present(command, output)
    const isCut = text !== view.output
    expect(text.split(POINTER)).toHaveLength(isCut ? 2 : 1)
    expect(saved?.trimEnd()).toBe(isCut ? view.output : undefined)
  })

  test('is data when it is read from a file', async () => {
    const { text, view } = await present('cat test.log', output)
    if (Buffer.byteLength(view.output) < 24_000) expect(text).toBe(view.output)
    else expect(text).toMatch(/KB cut here/)
  })
})

test.each([
  ...['node-default', 'node-script', 'node-verbose', 'pytest-verbose', 'cargo-default', 'gcc-make', 'npm-verbose'],
  ...['vitest-verbose', 'jest-verbose', 'mocha-default', 'unittest-verbose', 'go-verbose', 'prove-verbose'],
  ...['ctest-default', 'cmake-default'],
])('%s loses more than half of its plain text', async (name) => {
  const { command, output } = FIXTURES.find((fixture) => fixture.name === name)
  const { text, view } = await present(command, output)
  expect(text.length).toBeLessThan(view.output.length / 2)
})

test.each([
  ['\x1b[1;31mred\x1b(B\x1b[m', 'red'],
  ['\x1b]8;;file:///a\x1b\\link\x1b]8;;\x07', 'link'],
  ['one\r\ntwo\r\r\n', 'one\ntwo'],
  ['100 left\r9 left\rdone\n', 'done'],
  ['wait |\b/\b-\b \bok', 'wait ok'],
  ['⠙\x1b[1G\x1b[0Kadded', 'added'],
  ['kept\na 1%\nb 1%\n\x1b[2Aa 99%\nb 99%\n', 'kept\na 99%\nb 99%'],
  ['kept\na\nb\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gc\n', 'kept\nc'],
  ['kept\na\nb\n\x1b[2F\x1b[Jc', 'kept\nc'],
  ['error\n\x1b[2J\x1b[H\x1bcwatching', 'error\nwatching'],
])('%j reads as %j', async (output, text) => {
  expect((await present('./run', output)).text).toBe(text)
})

test.each(
  Object.entries({
    data: ['cat a.log', 'cd a && git diff | head', 'seq 9', 'ls -l', 'psql -c "select 1; select 2"'],
    mixed: ['npm test && git diff', 'npm test > log; cat log', 'npm test | grep ✓'],
    check: ['CI=1 npm test 2>&1 | tail -n 300', 'npx vitest run', 'python3 -m pytest', 'timeout 60 go test ./...'],
    build: [
      'npm ci',
      'npm run build:web',
      'make -j 4',
      'cmake --build out',
      'python -m pip install a',
      '(cd a; cargo build)',
    ],
    unknown: ['node test/run.mjs', './check.sh', 'npm run report', 'make run', 'go run .', 'node latest', ''],
  }).flatMap(([purpose, commands]) => commands.map((command) => [command, purpose])),
)('%j is %s', async (command, purpose) => {
  expect(purposeOf(await parseCommand(command, '/project', 'posix'))).toBe(purpose)
})

test.each([
  ['for f in $FILES; do cat $f; done', 'posix', 'data'],
  ['sudo tail -n 900 a.log', 'posix', 'data'],
  ['git stash show -p', 'posix', 'data'],
  ['npm test; tail -n 900 a.log', 'posix', 'mixed'],
  ['bash -c "npm test | tee a.log"', 'posix', 'check'],
  ['git add . && git -c user.name=a commit -m "a; cat b"', 'posix', 'unknown'],
  ['Get-Content a.log', 'powershell', 'data'],
  ['npm test 2>&1', 'powershell', 'check'],
])('%j in %s is %s', async (command, syntax, purpose) => {
  expect(purposeOf(await parseCommand(command, '/project', syntax))).toBe(purpose)
})

test.each(['cat a.csv', 'node export.mjs && cat a.csv'])(
  'a lone carriage return ends a line of %s',
  async (command) => {
    const output = 'a,1\rb,2\r\rc,3\r\nd,4\r'
    for (const chunks of [output, [...output]])
      expect((await present(command, chunks)).text).toBe('a,1\nb,2\n\nc,3\nd,4')
  },
)

describe('in a build', () => {
  const steps = lines(60, (n) => `Bundled src/module_${n}.js into the dist folder`)
  const oddOneOut = (usual, odd) => lines(7, (n) => (n === 3 ? odd : usual).replace('N', n))

  test.each([
    lines(8, (n) => `Unresolved import ./m${n}.js in src/page${n}.js`),
    lines(8, (n) => `Circular import of ./m${n}.js in src/page${n}.js`),
    lines(8, (n) => `Copied src/m${n}.js but not its map`),
    oddOneOut('Checking src/xN.js: fine', 'Checking src/xN.js: syntax is broken, unexpected token'),
    oddOneOut('Compiling src/xN.js: fine', 'Compiling src/xN.js: too deeply nested'),
  ])('diagnostics stay: %#', async (kept) => {
    const { text } = await present('make', steps + kept + steps)
    expect(text).toContain(kept)
    expect(text).toContain('[58 similar lines]')
  })

  test('a step that differs in a word stays', async () => {
    const odd = 'Bundled src/module_7.js into the void\n'
    expect((await present('make', steps + odd + steps)).text).toContain(odd)
  })
})

describe('folding', () => {
  test('counts passes, whatever their names say', async () => {
    const output = `${lines(90, (n) => `  ✓ FAILS with TypeError: ${n} errors at a.js:1`)}90 passed\n`
    expect((await present('./check.sh', output)).text).toBe(`[90 passing lines]\n90 passed\n${POINTER}`)
  })

  test.each([
    ['ticks in a diff', `AssertionError: differs\n- Expected\n+ Received\n\n@@ -1 +1 @@\n${passes(9)}- a\n+ b\n`],
    ['repeated lines of a failure', `  ✗ rows\n${lines(50, () => '    row is null')}`],
    ['a message that ends like a pass', lines(4, () => 'AssertionError: expected ... ok')],
    ['debug prints', lines(30, (n) => `Fetching user ${n}`) + lines(30, (n) => `read data/${n}.json`)],
    ['warnings', lines(30, (n) => `warning: option ${n} is deprecated`)],
    ['skipped tests', lines(5, (n) => `ok ${n} - later # SKIP no database`)],
    ['totals with a tick', '✓ 200 tests passed\n'],
    ['a throw inside a dependency', 'Error: no\n    at parse (/a/node_modules/b/c.js:1:2)\n'],
  ])('keeps %s', async (_, kept) => {
    const { text } = await present('npm test', `${passes(100)}${kept}done\n${passes(100)}`)
    expect(text).toContain(kept)
    expect(text).toContain('[100 passing lines]')
  })

  test('keeps the last frame of a traceback, and the last line of a run that stopped', async () => {
    const frames = lines(9, (n) => `  File "/venv/site-packages/db.py", line ${n}, in run\n    step(${n})`)
    const { text } = await present(
      'pytest',
      `Traceback:\n  File "a.py", line 1\n    run()\n${frames}KeyError: 1\n${passes(100)}`,
    )
    expect(text).toMatch(/"a.py".*library frames\]\n[^\n]*line 8, in run\n {4}step\(8\)\nKeyError.*case 99\n/s)
  })

  test.each([
    ['npm test', `${passes(30)}30 passed`],
    ['./report.sh', passes(300)],
    ['node export.mjs', lines(300, (n) => `ok,${n},passed`)],
    ['npm test -- --json', JSON.stringify(Array(200).fill({ status: 'passed' }), null, 2)],
    ['npm test && git diff', `${passes(300)}300 passed`],
  ])('leaves the output of %s alone', async (command, output) => {
    expect(await present(command, output)).toMatchObject({ text: output.trimEnd(), saved: undefined })
  })
})

describe('over the budget', () => {
  const chatter = (count) => lines(count, (n) => `request ${n} served`)
  const failure = '  ✗ rounds\n    expected 1 to be 2\n    at test/a.js:7:1\n'

  test.each([
    ['chatter', chatter(20_000)],
    ['warnings', lines(20_000, (n) => `warning: option ${n} is deprecated`)],
    ['an error that is logged over and over', lines(20_000, (n) => `ERROR retry ${n} was refused`)],
    ['one enormous line', `${'世'.repeat(300_000)}\n`],
  ])('a failure wins over %s', async (_, noise) => {
    const { text } = await present('./check.sh', `${noise}${failure}${noise}the end\n`, 3000)
    expect(text).toContain(failure)
    expect(text).toContain(`the end\n${POINTER}`)
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(3000)
  })

  test.each(['git commit -m a', 'git push', 'gh run view --log-failed'])(
    'a failure in the middle of %s wins',
    async (command) => {
      const log = `${passes(900)}AssertionError: 1043 != 1200\n${passes(900)}`
      for (const prefix of ['', 'remote: ', 'test\tRun\t2025-01-01T00:00:00Z ']) {
        expect((await present(command, log.replace(/^/gm, prefix))).text).toContain('1043 != 1200')
      }
    },
  )

  test('one long line of data that mentions an error still gets most of the room', async () => {
    expect((await present('gh api repos', `Error: ${'x'.repeat(90_000)}`)).text.length).toBeGreaterThan(12_000)
  })

  test('a gap gives its lines in the saved file', async () => {
    const { text, saved } = await present('npm test', chatter(5000) + failure + chatter(5000), 2000)
    const [, before, first, last, after] = /(.*)\n\[lines (\d+)-(\d+) cut\]\n(.*)/.exec(text)
    const all = saved.split('\n')
    expect([all[first - 2], all[last]]).toEqual([before, after])
  })
})
