import { tmpdir } from 'node:os'
import { expect, test } from 'vitest'
import { parseCommand } from '../../src/core/shell'
import { describeRun } from '../../src/features/handoff/commands'
import { Recent } from '../../src/features/handoff/detect/recent'
import { echoFinder } from '../../src/features/handoff/detect/stream'
import { waivesTests } from '../../src/features/handoff/detect/wishes'

const each = (kind, commands) => commands.split(', ').map((command) => [command, kind])

test.each([
  ...each('tests', 'npm test, npm t, pnpm run test:unit, cd web && yarn test, CI=1 npx vitest run, node --test'),
  ...each('tests', 'python -m pytest -q, uv run pytest, python manage.py test, go test ./..., cargo test, make check'),
  ...each('tests', './run_tests.sh, node test/cart.test.js, bundle exec rspec, ./gradlew test, timeout 60 npm test'),
  ...each('tests', 'node ./tools/all.mjs --quiet, npm test 2>&1 | grep fail, npm run lint && npm test'),
  ...each('tests', "node /lib/tape/bin/tape 'test/*.js', node_modules/.bin/jest"),
  ...each('static', 'npm run lint, npx tsc --noEmit, cargo check, go vet ./..., npm run build, ruff check .'),
  ...each(undefined, 'echo npm test, cat test/a.js, test -f a, mkdir test, git add test, npm install jest'),
  ...each(undefined, 'node latest.js, node tools/all.mjs.bak, rm -r tests, npm install'),
])('%s is a check of kind %s', async (text, kind) => {
  const command = await parseCommand(text, tmpdir(), 'posix')
  expect(describeRun(command, ['node tools/all.mjs']).check).toBe(kind)
})

test.each([
  [["Don't run the tests."], true],
  [['Skip tests'], true],
  [['Fix it without running any tests'], true],
  [["I'll test it myself"], true],
  [['Tests are not needed here'], true],
  [['No tests.', 'Now the header.'], true],
  [['No tests.', 'Now run the tests.'], false],
  [['Never skip the tests'], false],
  [['Make sure no tests fail'], false],
  [["Don't break the tests"], false],
  [['Fix the test'], false],
])('%j waives the tests: %s', (messages, expected) => {
  expect(waivesTests(messages)).toBe(expected)
})

test.each([1, 7, 5000])('a loop is found, and code is not, in pieces of %i characters', (size) => {
  const finds = (text) => {
    const find = echoFinder(false)
    return text.match(new RegExp(`.{1,${size}}`, 'gs')).some((piece) => find(piece))
  }
  const [line, fence] = ['Let me try that once more.\n', '```\n']
  expect(finds(fence + line.repeat(100) + fence)).toBe(false)
  expect(finds(fence + line + fence + line.repeat(100))).toBe(true)
  expect(finds(fence + line.repeat(1000))).toBe(true)
  expect(finds('让我再检查一下这个文件。'.repeat(100))).toBe(true)
})

test('memory is bounded by forgetting what was set longest ago', () => {
  const recent = new Recent(2).set('a', 1).set('b', 2).set('a', 3).set('c', 4)
  expect([...recent.keys()]).toEqual(['a', 'c'])
})
