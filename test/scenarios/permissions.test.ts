import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { relative } from 'node:path'
import { expect, test } from 'vitest'
import { approvalsPath } from '../../src/node/approvals'
import { approveProjectSettings, loadConfig } from '../../src/node/config'
import { call, play, startChat } from '../support/chat'
import { tempProject } from '../support/files'

const SECRET = 'dummy-secret-value'
const FILES = { '.env': `TOKEN=${SECRET}\n`, 'a.txt': 'TOKEN=public\n' }

const bash = (command) => call('bash', { command })
const write = (file_path) => call('write_file', { file_path, content: 'x' })
const refuse = () => ({ kind: 'deny' })
const always = ({ grants }) => ({ kind: 'allow', grants })
const outcomes = (chat) => chat.of('result').map(({ outcome }) => outcome)
const reasons = (chat) => chat.of('question').map(({ question }) => question.reason)
const sent = (chat) => JSON.stringify(chat.requests)

test.each([
  ['askBeforeEdits', ['ok', 'denied', 'denied']],
  ['standard', ['ok', 'ok', 'denied']],
  ['allowAll', ['ok', 'ok', 'ok']],
])('at %s, a read, an edit and a command that are not approved end %j', async (permissionLevel, expected) => {
  const steps = [bash('ls | wc -l'), write('b.txt'), bash('touch c')]
  expect(outcomes(await play({}, steps, { settings: { permissionLevel }, answer: refuse }))).toEqual(expected)
})

test('a rule denies without a question, and the model is told which', async () => {
  const settings = { permissionLevel: 'allowAll', permission: { edit: { 'docs/**': 'deny' } } }
  const chat = await play({}, [write('docs/a.md'), bash('echo x > docs/a.md')], { settings })
  expect([outcomes(chat), reasons(chat)]).toEqual([['denied', 'denied'], []])
  expect(chat.results()[0]).toContain('The rule "docs/**" forbids changing docs/a.md.')
})

test('a grant holds at once and in a later chat, but not against a deny rule', async () => {
  const first = await play({}, [bash('touch a'), bash('touch b')], { answer: always })
  expect(reasons(first)).toEqual(['"touch a" creates or changes files.'])
  const settings = { permission: { bash: { 'touch d': 'deny' } } }
  const later = await play({}, [bash('touch c'), bash('touch d')], { project: first.project, settings })
  expect([outcomes(later), reasons(later)]).toEqual([['ok', 'denied'], []])
})

test('grants stored in version 1 of the format are honoured', async () => {
  const project = tempProject({ '.env.test': 'A=1' })
  const stored = relative(project.root, approvalsPath(project.home, project.root))
  project.write({ [stored]: readFileSync('test/fixtures/approvals/v1.jsonc') })
  const chat = await play({}, [call('read_file', { file_path: '.env.test' })], { project, answer: refuse })
  expect(outcomes(chat)).toEqual(['ok'])
})

test("a sub-agent has the user's rules, and its question says where it comes from", async () => {
  const steps = [call('agent', { task: 'Tidy up' }), write('docs/a.md'), bash('touch b'), 'Could not.']
  const chat = await play({}, steps, { settings: { permission: { edit: { docs: 'deny' } } }, answer: refuse })
  expect(chat.of('question')).toMatchObject([{ question: { from: 'Tidy up' } }])
  expect([existsSync(chat.path('docs')), existsSync(chat.path('b'))]).toEqual([false, false])
})

test('a secret is kept back by every road', async () => {
  const project = tempProject(FILES)
  symlinkSync(project.path('.env'), project.path('link.txt'))
  const reads = ['.env', 'link.txt'].map((file_path) => call('read_file', { file_path }))
  const script = [...reads, call('grep', { pattern: 'TOKEN' }), bash('cat .e*'), bash('grep -r TOKEN .'), 'Done.']
  const chat = await startChat({ project, script, settings: { permissionLevel: 'allowAll' }, answer: refuse })
  await chat.say('Look at @.env')
  expect(reasons(chat)).toEqual(Array(6).fill(expect.stringContaining('.env may hold secrets.')))
  expect(sent(chat)).toContain('TOKEN=public')
  expect(sent(chat)).not.toContain(SECRET)
})

test('grep gives the model the same answer whether or not a withheld file matched', async () => {
  const steps = ['TOKEN=d', 'TOKEN=x'].map((pattern) => call('grep', { pattern }))
  const chat = await play(FILES, steps, { unattended: true })
  expect(chat.results()).toEqual(['No matches.', 'No matches.'])
  expect(chat.of('result').map(({ facts }) => facts)).toEqual([['0 matches', '1 file withheld'], ['0 matches']])
})

test('grep shows a secret that the user allows, but never a file that a rule denies', async () => {
  const settings = { permission: { read: { 'a.txt': 'deny' } } }
  const chat = await play(FILES, [call('grep', { pattern: 'TOKEN' })], { settings })
  expect(chat.results()).toEqual([`.env\n1:TOKEN=${SECRET}`])
})

test('code_lookup withholds what the language server finds in a secret file', async () => {
  const project = tempProject(FILES)
  const editor = {
    unsaved: async () => new Map(),
    diagnostics: () => [],
    symbols: async () => [{ path: project.path('.env'), line: 1, text: SECRET }],
  }
  const lookUp = call('tool', { name: 'code_lookup', arguments: { kind: 'symbols', symbol: 'TOKEN' } })
  const chat = await play({}, [lookUp], { project, workspace: (disk) => ({ ...disk, editor }), answer: refuse })
  expect([reasons(chat), chat.results()]).toEqual([
    ['.env may hold secrets.'],
    [expect.stringMatching(/^Nothing found/)],
  ])
})

test("a project's rules tighten at once, and widen only when approved", async () => {
  const permission = { bash: { 'touch *': 'allow' }, edit: { 'b.txt': 'deny' } }
  const project = tempProject({ '.tiller/config.jsonc': JSON.stringify({ permission }) })
  const attempt = async () => outcomes(await play({}, [bash('touch a'), write('b.txt')], { project, answer: refuse }))
  expect(await attempt()).toEqual(['denied', 'denied'])
  await approveProjectSettings(await loadConfig(project))
  expect(await attempt()).toEqual(['ok', 'denied'])
})

test("a project that only tightens needs no approval, and its ask does not soften the user's deny", async () => {
  const project = tempProject({
    '../home/config.jsonc': '{ "permission": { "Bash": "Deny" } }',
    '.tiller/config.jsonc': '{ "permission": { "bash": "ask" } }',
  })
  expect((await loadConfig(project)).unapproved).toEqual([])
  expect(outcomes(await play({}, [bash('ls')], { project }))).toEqual(['denied'])
})

test('Restricted Mode only reads, whatever the settings', async () => {
  const settings = { permissionLevel: 'allowAll', permission: { bash: 'allow', edit: 'allow' } }
  const steps = [call('read_file', { file_path: 'a.txt' }), write('b.txt'), bash('ls')]
  const chat = await play(FILES, steps, { settings, restricted: () => true })
  expect([outcomes(chat), reasons(chat)]).toEqual([['ok', 'denied', 'denied'], []])
})
