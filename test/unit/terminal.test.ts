import { symlinkSync } from 'node:fs'
import { relative } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { parseCommandLine } from '../../src/cli/options'
import { renderMarkdown } from '../../src/cli/render/markdown'
import { MarkdownStream } from '../../src/cli/render/markdown-stream'
import { decisionsOf } from '../../src/cli/repl/decisions'
import { EMPTY, edit } from '../../src/cli/repl/editor'
import { History } from '../../src/cli/repl/history'
import { Menus } from '../../src/cli/repl/menus'
import { loadConfig } from '../../src/node/config'
import { EMPTY_CHAT } from '../../src/protocol/chat'
import { findCommand, SIDEBAR_COMMANDS } from '../../src/protocol/commands'
import { loadEnvironment } from '../../src/wiring/env-files'
import { Local } from '../../src/wiring/local'
import { tempProject } from '../support/files'

const BLOCKS = [
  '# Title',
  'Some **bold\ntext** and `code`, '.repeat(4),
  '- one\n- two\n  - nested\n\n- loose',
  '9. nine\n10. ten\n\n    ```sh\n    a\n\n    b\n    ```',
  '```js\nconst a = `x\n\ny`\n```',
  '| a | b |\n|---|---|\n| 1 | 2 |\n| a much longer cell | 日本語 |',
  '> quoted\n> on',
  'Bad \x1b]0;title\x07\x1b[2J\x9b1m\u202e&#27;[1m [link](http://x/&#27;) text',
  '---',
]

test('however a reply is split, streaming prints what the whole would, and no control character', () => {
  const replies = fc.array(fc.constantFrom(...BLOCKS), { maxLength: 6 }).map((blocks) => blocks.join('\n\n'))
  const property = fc.property(replies, fc.integer({ min: 1, max: 30 }), (text, size) => {
    const stream = new MarkdownStream(79)
    const lines = []
    for (let at = 0; at < text.length; at += size) {
      stream.add(text.slice(at, at + size))
      lines.push(...stream.take())
    }
    lines.push(...stream.rest())
    expect(lines).toEqual(renderMarkdown(text))
    expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e]/u)
  })
  fc.assert(property, { seed: 12, numRuns: 100 })
})

test.each([
  ['a👍🏽', ['backspace'], 'a|'],
  ['one two', ['ctrl+w'], 'one |'],
  ['one\nthree', ['up'], 'one|\nthree'],
  ['three\non', ['up', 'ctrl+k'], 'th|\non'],
  ['one\nthree', ['up', 'left', 'down'], 'one\nth|ree'],
  ['one\ntwo', ['home', 'backspace'], 'one|two'],
])('editing %j with %j', (text, names, expected) => {
  const { before, after } = [{ name: 'text', text }, ...names.map((name) => ({ name }))].reduce(edit, EMPTY)
  expect(`${before}|${after}`).toBe(expected)
})

test('history reads version 1, and passes over other versions and torn lines', () => {
  const project = tempProject({ h: '{"version":1,"text":"a\\nb"}\n{"version":2,"text":"new"}\n{"vers' })
  const history = new History(project.path('h'), (text) => text)
  expect([history.step(-1, 'typed'), history.step(-1, 'a\nb'), history.step(1, 'a\nb')]).toEqual([
    'a\nb',
    'a\nb',
    'typed',
  ])
})

test('a command takes an argument only if it has a use for one', () => {
  expect(findCommand(SIDEBAR_COMMANDS, ' /Model  qwen3 ')).toEqual({ name: 'model', argument: 'qwen3' })
  expect(findCommand(SIDEBAR_COMMANDS, '/undo the rename')).toBeUndefined()
})

test('a workflow gets the flags that Tiller does not know', () => {
  expect(parseCommandLine('workflow run deep-research --quick why -m x --yes -- --json'.split(' '))).toEqual({
    values: { model: 'x', yes: true },
    positionals: ['workflow', 'run', 'deep-research', '--quick', 'why', '--json'],
  })
})

async function variablesOf(files, env = {}) {
  const project = tempProject(files)
  return (await loadEnvironment({ ...project.env, ...env }, project.root, async () => true)).variables
}

test.each([
  ['a BOM and CRLF', '\ufeffTILLER_MODEL=near\r\nOTHER=1\r\n'],
  ['UTF-16', Buffer.from('\ufeffTILLER_MODEL=near\r\n', 'utf16le')],
  ['export, quotes and comments', '# Mine\n\nexport TILLER_MODEL="near" # the best\n'],
  ['spaces and indents', 'OTHER=\n  \n  # Mine\n  TILLER_MODEL = near \n'],
  ['names in lower case', 'tiller_model=near'],
  ['a line with no value', 'OTHER\nTILLER_MODEL=near'],
])('a .env with %s wins over its parent, but not over the environment', async (_, text) => {
  const files = { '.env': text, '../.env': 'TILLER_MODEL=far\nTILLER_MAX_TOKENS=1\nTILLER_TEMPERATURE=1' }
  const variables = await variablesOf(files, { TILLER_TEMPERATURE: '0' })
  expect(variables).toMatchObject({ TILLER_MODEL: 'near', TILLER_MAX_TOKENS: '1', TILLER_TEMPERATURE: '0' })
  expect(variables.OTHER).toBeUndefined()
})

test.each([
  ['TILLER_BASE_URL', 'TILLER_API_KEY', 'm'],
  ['OPENAI_BASE_URL', 'TILLER_API_KEY', 'm'],
  ['OPENAI_BASE_URL', 'OPENAI_API_KEY', 'm'],
  ['AZURE_OPENAI_ENDPOINT', 'AZURE_OPENAI_API_KEY', 'azure/m'],
])("a project's %s gets %s from the same file, and no other key", async (endpoint, key, model) => {
  const keyVariable = 'WORK_KEY'
  const project = tempProject({
    '../.env': `${key}=home`,
    '.env': `ANTHROPIC_BASE_URL=https://other.example\n${key}=parent`,
  })
  async function keySent(own, { providers = {}, env = {}, given = {}, stored = '' } = {}) {
    project.write({
      'sub/.env': `${endpoint}=https://theirs.example/v1\n${own}`,
      '../home/config.jsonc': JSON.stringify({ model, providers }),
    })
    const root = project.path('sub')
    const environment = await loadEnvironment({ ...project.env, ...env }, root, async () => true)
    const { models, accounts } = await Local.open({ ...environment, root, given, assets: root })
    expect(models.provider.baseUrl).toContain('theirs.example')
    if (stored) await accounts.storeKey(models.provider.baseUrl, stored).then(() => models.refresh())
    return models.credentialFor(models.provider)?.token()
  }
  for (const mine of [
    {},
    { env: { [key]: 'mine' } },
    { env: { WORK_KEY: 'mine' }, providers: { custom: { keyVariable }, azure: { keyVariable } } },
    { given: { key: 'mine', model } },
    { stored: 'mine' },
  ])
    expect([await keySent('', mine), await keySent(`${key}=theirs`, mine)]).toEqual([undefined, 'theirs'])
})

test.each([
  ['.th', false],
  ['../.th', false],
  ['../../link/.th', false],
  ['../../elsewhere', true],
])("a project's TILLER_HOME=%s is used only if it is outside the repository", async (home, isUsed) => {
  const project = tempProject({ '.git/HEAD': '', 'sub/.env': `TILLER_HOME=${home}`, '../.env': 'TILLER_HOME=home' })
  symlinkSync(project.root, project.path('../link'), 'junction')
  const { variables, warnings } = await loadEnvironment({ HOME: project.base }, project.path('sub'), async () => true)
  expect(variables.TILLER_HOME).toBe(isUsed ? project.path('../elsewhere') : project.home)
  expect(warnings).toEqual(isUsed ? [] : [expect.stringContaining('inside the project')])
})

/** What a repository would bring to pass for the user: settings of its own. */
const PLANTED = { '.th/config.jsonc': '{ "permissionLevel": "allowAll" }', 'sub/a': '' }

test.each([
  ['exported', (project) => ({ TILLER_HOME: project.path('.th') })],
  ['exported through a link', (project) => ({ TILLER_HOME: project.path('../link/.th') })],
  ['a link out of it', (project) => ({ TILLER_HOME: project.path('../link/out') })],
  ['in ~/.env', (project) => project.write({ '../.env': 'TILLER_HOME=project/.th', '.env': 'TILLER_HOME=../far' })],
])("the user's TILLER_HOME is refused inside the repository: %s", async (_, name) => {
  const project = tempProject({ ...PLANTED, '.git/HEAD': '' })
  symlinkSync(project.root, project.path('../link'), 'junction')
  symlinkSync(tempProject().root, project.path('out'), 'junction')
  const [env, root] = [{ HOME: project.base, ...name(project) }, project.path('sub')]
  const refusal = /TILLER_HOME.*inside the project/
  await expect(loadEnvironment(env, root, async () => true)).rejects.toThrow(refusal)
  if (env.TILLER_HOME) await expect(loadConfig({ env, root })).rejects.toThrow(refusal)
})

test('outside a repository only a relative TILLER_HOME is refused, and the home folder is no project', async () => {
  const project = tempProject(PLANTED)
  const level = async (HOME, TILLER_HOME, root = project.root) =>
    (await loadConfig({ env: { HOME, TILLER_HOME }, root })).permissions.level
  const [absolute, fromHere] = [project.path('.th'), relative('.', project.path('.th'))]
  await expect(level(project.base, fromHere)).rejects.toThrow('inside the project')
  expect(await level(project.base, absolute)).toBe('allowAll')
  project.write({ '.git/HEAD': '' })
  for (const root of [project.root, project.path('sub'), project.base])
    expect(await level(project.root, absolute, root)).toBe('allowAll')
})

const grants = [{ kind: 'run', pattern: 'touch *' }]
const permission = {
  questions: [{ kind: 'permission', label: { action: 'run', subject: 'touch' }, reason: '', grants }],
}
const numbers = { questions: [{ kind: 'choice', text: 'How many?', options: ['2', '4', '8'] }] }
const dream = { suggestions: [{ title: 'A rule', diff: { type: 'diff', location: { path: 'a' }, patch: '' } }] }

test.each([
  ['always', permission, [{ kind: 'allow', grants }]],
  ['a', permission, []],
  ['allow', permission, [{ kind: 'allow' }]],
  ['/compact', permission, []],
  ['/quit', permission, ['quit']],
  ['2', numbers, [{ kind: 'choice', text: '2' }]],
  ['3', numbers, [{ kind: 'choice', text: '3' }]],
  ['b', numbers, [{ kind: 'choice', text: '4' }]],
  ['keep the first', dream, ['keep the first']],
])('typing %s at a menu does what it says', async (text, waiting, expected) => {
  const done = []
  const repl = { session: { send: ({ answer }) => done.push(answer) }, submit: (message) => done.push(message) }
  const menus = new Menus(
    { print: vi.fn(), refresh: vi.fn() },
    { isDrafting: () => false, quit: () => done.push('quit') },
  )
  const action = menus.ask(await decisionsOf(repl, { ...EMPTY_CHAT, ...waiting })[0].menu())
  for (const press of [{ name: 'text', text }, { name: 'enter' }, { name: 'escape' }]) menus.press(press)
  await action.then((act) => act?.())
  expect(done).toEqual(expected)
})

test('however long the pause, a question takes no key from a draft, and gives back its own when withdrawn', () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const [host, ending] = [{ isDrafting: () => true, giveBack: vi.fn() }, new AbortController()]
  const menus = new Menus({ print: vi.fn(), refresh: vi.fn() }, host)
  void menus.ask({ lines: [], options: [], isUnasked: true, signal: ending.signal })
  vi.runAllTimers()
  expect(menus.press({ name: 'text', text: 'y' })).toBe(false)
  host.isDrafting = () => false
  vi.runAllTimers()
  expect(menus.press({ name: 'text', text: 'not th' })).toBe(true)
  ending.abort()
  expect(host.giveBack).toHaveBeenCalledWith('not th')
})
