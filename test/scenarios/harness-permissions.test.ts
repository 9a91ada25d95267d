/** Who may start a harness, and what it may then do. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { withoutSecrets } from '../../src/core/redact'
import { checkIn } from '../../src/features/handoff/harness/brief'
import { slashSuggestions } from '../../webview/composer/slash-suggestions'
import { call, startChat, until } from '../support/chat'
import { tempProject, writeFiles } from '../support/files'
import { installHarnesses, pathWithoutHarnesses } from '../support/harness'
import { editing, startHarnessChat } from '../support/harness-chat'

beforeAll(installHarnesses, 600_000)

const hand = (args) => call('tool', { name: 'harness', arguments: { agent: 'codex', brief: 'Fix it.', ...args } })
const registered = async (chat) => (await chat.session.offer()).harnesses.map(({ name }) => name)
const toolLine = (chat) => chat.requests[0].tools.at(-1).function.description.match(/^harness\(.*/m)?.[0]
const statuses = (chat) => chat.nested().flatMap(({ status }) => status ?? [])

describe('registration', () => {
  test('needs the executable', async () => {
    const chat = await startChat({ script: ['Hello.'], env: { PATH: pathWithoutHarnesses() } })
    await chat.say()
    expect([await registered(chat), toolLine(chat)]).toEqual([[], undefined])
    expect((await chat.say('/codex Fix it.')).problem.message).toMatch(/^Codex is not installed.*npm install/)
  })

  test('needs a skill rule that is not deny', async () => {
    expect(await registered(await startHarnessChat())).toEqual(['codex', 'claude-code'])
    const chat = await startHarnessChat({ script: ['Hello.'], settings: { permission: { skill: { codex: 'deny' } } } })
    await chat.say()
    expect(await registered(chat)).toEqual(['claude-code'])
    const { suggestions } = slashSuggestions(await chat.session.offer(), '', { withCommands: true, strict: false })
    expect(suggestions.map(({ label }) => label).filter((label) => label.includes('code'))).toEqual(['/claude-code'])
    expect(toolLine(chat)).toContain('to claude-code, then')
    expect((await chat.say('/codex Fix it.')).problem.message).toContain('A rule denies the skill "codex"')
    expect(chat.clis.codex.requests).toEqual([])
  })
})

describe('starting', () => {
  test('needs a brief', async () => {
    const chat = await startHarnessChat()
    expect((await chat.say('/codex --new')).problem.message).toContain('Say what Codex should do')
  })

  test.each([
    ['nobody can be asked', { unattended: true, settings: { permissionLevel: 'allowAll' } }],
    ['the user says no', { answer: () => ({ kind: 'deny' }) }],
  ])('is denied to the model when %s', async (_, options) => {
    const chat = await startHarnessChat({ script: [hand(), 'Done.'], ...options })
    await chat.say()
    expect(chat.of('result')).toMatchObject([{ outcome: 'denied' }])
    expect(chat.clis.codex.requests).toEqual([])
  })

  test('is denied even to the user in plan mode and Restricted Mode', async () => {
    const [planning, restricted] = [await startHarnessChat(), await startHarnessChat({ restricted: () => true })]
    planning.session.send({ type: 'configure', mode: 'plan' })
    for (const chat of [planning, restricted]) {
      await chat.say('/codex Fix it.')
      expect(chat.of('result')).toMatchObject([{ outcome: 'denied' }])
      expect(chat.clis.codex.requests).toEqual([])
    }
  })

  test("does not carry a model's check past the policy, now or in the user's next brief", async () => {
    const chat = await startHarnessChat({
      codex: ['Done.', 'Done again.'],
      script: [hand({ check: 'touch checked' }), 'Done.'],
      answer: ({ label }) => ({ kind: label.action === 'delegate' ? 'allow' : 'deny' }),
    })
    await chat.say()
    expect(chat.results()[0]).toContain('The check `touch checked` was not run.')
    await chat.say('/codex Go on.')
    expect(chat.report()).toContain('was not run')
    expect(existsSync(chat.path('checked'))).toBe(false)
  })
})

test("Tiller's own run of the check gives the answer its badge", async () => {
  const chat = await startHarnessChat({
    files: { 'a.txt': 'one\n', 'package.json': JSON.stringify({ scripts: { test: 'node --version' } }) },
    codex: [...editing('codex', 'one', 'two'), 'Done.'],
    script: [hand({ check: 'npm test' }), 'Done.'],
  })
  await chat.say()
  expect(chat.of('checks')).toMatchObject([{ state: 'passed', command: 'npm test' }])
})

describe('Codex', () => {
  test('cannot write outside the workspace, and an edit against a rule is pointed out', async () => {
    const chat = await startHarnessChat({ settings: { permission: { edit: { 'a.txt': 'deny' } } } })
    const outside = join(chat.clis.home, 'outside.txt')
    const steps = [{ create: outside, line: 'x' }, { run: `touch ${outside}` }, ...editing('codex', 'one', 'two')]
    chat.clis.codex.script.push(...steps, 'All done.')
    await chat.say('/codex Fix it.')
    expect(existsSync(outside)).toBe(false)
    expect(chat.report()).toContain(`A rule forbids editing \`a.txt\`. Could not write ${outside}.`)
  })

  test('is told what was attached, and can edit a second open folder', async () => {
    const project = tempProject()
    const other = join(project.base, 'other')
    writeFiles(other, { 'b.txt': 'one\n' })
    const path = join(other, 'b.txt')
    const codex = [{ edit: path, from: 'one', to: 'two' }, 'Done.']
    const chat = await startHarnessChat({ project, roots: [project.root, other], codex })
    await chat.say('/codex Fix it.', [{ label: 'b.txt:1', text: 'one', location: { path, label: 'b.txt' } }])
    expect(chat.sent('codex')).toContain('This concerns b.txt:1.')
    expect(chat.clis.codex.lastStart().args).toContain(`--add-dir ${other}`)
    expect(chat.session.undo.paths()).toEqual([path])
  })
})

describe('Claude Code', () => {
  test("has its prompts put to the user, with the diff, and is told the user's reason", async () => {
    const chat = await startHarnessChat({
      claude: [...editing('claude', 'one', 'two'), { run: 'touch made' }, 'All done.'],
      settings: { permissionLevel: 'askBeforeEdits' },
      answer: ({ label }) => (label.action === 'edit' ? { kind: 'deny', reason: 'NOT_THAT' } : { kind: 'allow' }),
    })
    await chat.say('/claude-code Make it two.\nCheck: `grep -q two a.txt`')
    expect(chat.questions()).toMatchObject([
      { from: 'Claude Code', view: { type: 'diff', patch: expect.stringContaining('-one\n+two') } },
      { from: 'Claude Code', view: { type: 'terminal', command: 'touch made' } },
    ])
    expect(chat.read('a.txt')).toBe('one\n')
    expect(chat.sent('claude')).toContain('NOT_THAT')
    expect(statuses(chat)).toEqual(['ok', 'denied', 'ok', 'failed'])
    expect(chat.report()).toContain('`made` (added). Not allowed to edit a.txt. The check `grep -q two a.txt` failed.')
  })

  test('is held to deny rules and kept from secret files, whatever its own settings allow', async () => {
    const chat = await startHarnessChat({
      files: { 'a.txt': 'one\n', '.env': 'NAME=HIDDEN_VALUE\n', 'sub/b.txt': '', 'AGENTS.md': 'See @.env' },
      claude: [
        { read: '.env' },
        { run: 'cat .env' },
        { run: 'grep -r NAME .' },
        { tool: 'Grep', input: { pattern: 'NAME', output_mode: 'content' } },
        { run: 'touch made' },
        { create: 'docs/new.md', line: 'x' },
        { tool: 'Glob', input: { pattern: '**/*.txt' } },
        { run: 'cd sub' },
        { run: 'pwd' },
        'Done.',
      ],
      settings: {
        permissionLevel: 'allowAll',
        permission: { bash: { 'touch *': 'deny' }, edit: { 'docs/**': 'deny' } },
      },
      unattended: true,
    })
    const permissions = { allow: ['Bash', 'Read', 'Edit', 'Write', 'Grep'], defaultMode: 'acceptEdits' }
    writeFiles(chat.clis.home, { '.claude/settings.json': JSON.stringify({ permissions }) })

    await chat.say('/claude-code Look at @.env and go on.')
    expect(statuses(chat)).toEqual(['denied', 'denied', 'denied', 'error', 'denied', 'denied', 'ok', 'ok', 'ok'])
    expect(chat.sent('claude')).not.toContain('HIDDEN_VALUE')
    expect(chat.report()).toContain('changed no files')
    // Each command is judged as starting there.
    expect(chat.nested().at(-2).view.output.trim()).toBe(chat.root)
  })

  test('takes its question with it when it dies', async () => {
    const chat = await startHarnessChat({ claude: [{ run: 'touch made' }], answer: null })
    const turn = chat.say('/claude-code Go.')
    await until(() => expect(chat.questions()).toHaveLength(1))
    process.kill(-chat.clis.claude.lastStart().pid, 'SIGKILL')
    expect((await turn).problem.message).toContain('ended unexpectedly')
    expect([statuses(chat), chat.view().questions]).toEqual([['cancelled'], []])
  })
})

describe('a brief', () => {
  test.each([
    [`use sk-proj-${'aB3'.repeat(10)} here`, 'use … here'],
    [`AKIA${'A1'.repeat(8)}`, '…'],
    [`eyJ${'a'.repeat(12)}.${'b'.repeat(12)}.cc`, '…'],
    ['postgres://app:hunter2@db/app', 'postgres://app:…@db/app'],
    [`Authorization: Bearer ${'x'.repeat(20)}`, 'Authorization: Bearer …'],
    ['DB_PASSWORD="correct4horse"', 'DB_PASSWORD="…"'],
    ['a\n-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----\nb', 'a\n…\nb'],
    ['it is plain-words-from-env.', 'it is ….'],
  ])('loses the secret in %j', (text, safe) => {
    expect(withoutSecrets(text, { DEPLOY_TOKEN: 'plain-words-from-env' })).toBe(safe.replace('…', '[redacted key]'))
  })

  test.each([
    'const token = decodeBase64(header)',
    'password: string',
    `commit ${'a1b2'.repeat(10)}`,
    'http://localhost:3000/users/@me',
    'npm_config_registry_of_the_project',
  ])('keeps %j', (text) => expect(withoutSecrets(text, {})).toBe(text))

  test.each([
    ['Fix it. Check: `npm test`', 'npm test'],
    ['Check: `old`\r\nCheck: `new`.\r\nThanks', 'new'],
    ['Check: `` echo `date` ``', 'echo `date`'],
    ['Check: `a.txt` is the file to look at', undefined],
  ])('names its check in %j', (text, check) => expect(checkIn(text)).toBe(check))
})
