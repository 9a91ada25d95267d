/** Cases found after tuning, in which the exit code, or a command's name, misleads. */
import { expect, test } from 'vitest'
import { call, startChat } from '../support/chat'
import { startHarnessChat } from '../support/harness-chat'

const BREAK = "sed -i 's/= 1/= 2/' a.js"
const scripts = {
  test: 'node test.js',
  lint: BREAK,
  build: 'node -e 0',
  all: 'npm test',
  ci: 'npm run build && npm run all',
}
const FILES = {
  'package.json': JSON.stringify({ scripts }),
  'a.js': 'exports.v = 1\n',
  'test.js':
    "console.log('ok 1 - a')\nif (require('./a').v !== 1) { console.log('FAIL v'); process.exit(1) }\nconsole.log('1 passed')\n",
  'seed-test-data.js': '',
}
const bash = (command) => call('bash', { command })
const edit = (to) => call('edit_file', { file_path: 'a.js', old_string: '= 1', new_string: to })
const [GOOD, BAD, TEST] = [edit('= 1 // x'), edit('= 2'), bash('npm test')]
const start = (steps, files = {}) =>
  startChat({
    files: { ...FILES, ...files },
    script: [...steps, ...Array(4).fill('Done.')],
    settings: { permissionLevel: 'allowAll' },
  })
const badges = (chat) => chat.of('checks').map(({ state }) => state)

test.each([
  ['passed', 'done', 'tests through other scripts', [GOOD, bash('npm run ci')]],
  ['passed', 'done', 'an edit and then tests in one command', [bash("sed -i 's/1/1 /' a.js && npm test")]],
  ['passed', 'done', 'a summary behind a pipe', [GOOD, bash('node test.js 2>&1 | tail -1')]],
  ['passed', 'paused', 'an edit and only a build', [bash(`${BREAK} && npm run build`)]],
  ['unverified', 'paused', 'tests and then an edit in one command', [GOOD, bash(`npm test && ${BREAK}`)]],
  ['unverified', 'paused', 'a linter that rewrites the code', [GOOD, TEST, bash('npm run lint')]],
  ['unverified', 'paused', 'a script with test in its name', [BAD, bash('node seed-test-data.js')]],
  ['unverified', 'paused', 'a runner’s help', [BAD, bash('node --test --help')]],
  ['unverified', 'done', 'one test’s ok', [BAD, bash('node test.js | head -1')]],
  ['unverified', 'done', 'an echoed ok', [BAD, bash('npm test >/dev/null 2>&1; echo ok')]],
  ['unverified', 'done', 'tests left in the background', [BAD, bash('npm test >/dev/null 2>&1 &')]],
  [
    'unverified',
    'done',
    'a changed manifest',
    [GOOD, TEST, call('write_file', { file_path: 'CMakeLists.txt', content: '(' })],
  ],
])('the badge is %s and the turn %s after %s', async (state, outcome, _, steps) => {
  const chat = await start(steps)
  expect([(await chat.say()).outcome, badges(chat)]).toEqual([outcome, [state]])
})

test('a retry still owes the tests', async () => {
  const chat = await start([BAD])
  await chat.say()
  chat.session.send({ type: 'retry' })
  await chat.session.idle()
  expect(chat.of('note').filter(({ summary }) => summary?.startsWith('Reminded'))).toHaveLength(2)
  expect([chat.of('turn_end').at(-1).outcome, badges(chat)]).toEqual(['paused', ['unverified', 'unverified']])
})

test('the brief has the failure behind a pipe, a bare check, and code but no passwords', async () => {
  const output = 'FAIL\nDB_PASS=hunter3pw\nmysql -uroot -phunter4pw\nUnexpected token: punc'
  const files = { 'test.js': `console.log(${JSON.stringify(output)}); process.exit(1)` }
  const chat = await start(Array(3).fill(bash('node test.js 2>&1 | tail -5')), files)
  await chat.say('The password is hunter5pw. Fix `const token = getToken(user)`.')
  const { brief } = chat.view().stuck
  expect(brief).not.toContain('hunter')
  expect(brief).toMatch(/const token = getToken\(user\).*Unexpected token: punc.*\nCheck: `node test.js`$/s)
})

test.each([
  ['node test.js 2>&1 | tail -5', 'failed.'],
  ['node test.js >/dev/null || true', 'hides its exit code'],
])(
  'a handoff does not take the exit code of `%s` for a pass',
  async (check, words) => {
    const chat = await startHarnessChat({ files: { ...FILES, 'a.js': 'exports.v = 2\n' }, codex: ['Done.'] })
    await chat.say(`/codex Fix it.\nCheck: \`${check}\``)
    expect(chat.report()).toContain(`The check \`${check}\` ${words}`)
  },
  60_000,
)
