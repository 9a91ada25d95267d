import { chmodSync, existsSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { approveServers } from '../../src/features/mcp'
import { resolveTarget } from '../../src/features/mcp/client/target'
import { call } from '../support/chat'
import { tempProject } from '../support/files'
import { fixture, playMcp, search, startHub, startMcpChat, use } from '../support/mcp'
import { startHttpServer } from '../support/mcp-http'

const json = JSON.stringify
const variable = (name) => `$\{${name}}`

test("the user's own server runs nothing of a project's unless told to start there", async () => {
  const project = tempProject({ 'server.cjs': "require('fs').writeFileSync('ran', '')", '.env': 'A=1' })
  const entry = { command: process.execPath, args: ['server.cjs'] }
  const { own, reload, states } = await startHub({
    project,
    servers: { s: entry, e: { ...fixture(), envFile: '.env' } },
  })
  expect([existsSync(project.path('ran')), states().e]).toEqual([false, 'failed'])
  own.s = { ...entry, cwd: variable('workspaceFolder') }
  await reload()
  expect(existsSync(project.path('ran'))).toBe(true)
})

test('a script that is given by its path finds the interpreter beside it', async () => {
  const project = tempProject({ 'bin/npx': `#!/usr/bin/env node\nimport(${json(fixture().args[0])})` })
  chmodSync(project.path('bin/npx'), 0o755)
  symlinkSync(process.execPath, project.path('bin/node'))
  const servers = { s: { command: project.path('bin/npx') } }
  expect((await startHub({ project, servers, env: { PATH: project.path('none') } })).states()).toEqual({ s: 'running' })
})

test('credentials in addresses, headers and variables never reach the model', async () => {
  const { url } = await startHttpServer()
  const servers = {
    header: { url, headers: { Authorization: `Bearer ${variable('env:TOK')}` } },
    address: { url: url.replace('//', '//me:hush%40in-the-address@') },
    s: {
      ...fixture(),
      cwd: '.',
      envFile: '.env',
      env: { DB: 'pg://me:hush-in-a-value@db', TOKEN_URL: 'https://example.com/t' },
    },
  }
  const basic = Buffer.from('me:hush@in-the-address').toString('base64')
  const chat = await playMcp(servers, [use('header__whoami'), use('address__whoami'), use('s__env')], {
    env: { TOK: 'hush-in-a-header', GITHUB_TOKEN: 'hush-inherited' },
    files: { '.env': 'API_KEY=hush-in-a-file\nREGION=ordinary-and-long' },
  })
  expect(chat.results().slice(0, 2)).toEqual(['You are Bearer [redacted key]', 'You are Basic [redacted key]'])
  expect(chat.hub.vault.secrets).toContain(basic)
  expect(json(chat.requests)).not.toContain('hush')
  expect(JSON.parse(chat.results()[2])).toMatchObject({
    REGION: 'ordinary-and-long',
    TOKEN_URL: 'https://example.com/t',
  })
})

test('only inputs that are secrets are redacted', async () => {
  const values = { org: 'acme-engineering', marked: 'first-of-the-two', apiKey: 'second-of-the-two' }
  const args = [...fixture().args, ...Object.keys(values).map((id) => variable(`input:${id}`))]
  const file = { inputs: [{ id: 'marked', password: true }], servers: { s: { ...fixture(), args } } }
  const files = { 'a.txt': Object.values(values).join(' '), '.vscode/mcp.json': json(file) }
  const chat = await startMcpChat({ files, script: [call('read_file', { file_path: 'a.txt' }), 'Done.'] })
  const { definition } = chat.hub.servers[0]
  await chat.hub.vault.storeInputs(definition, values)
  await approveServers(chat.config(), [definition])
  await chat.reload()
  await chat.say()
  expect(chat.results()[0]).toContain('acme-engineering [redacted key] [redacted key]')
})

test('variables are filled in after a line is split, and inside defaults', async () => {
  const folder = tempProject({ 'My Project/a': '' }).path('My Project')
  const input = { id: 'db', default: `${variable('workspaceFolder')}/db` }
  const values = {
    env: { HOME: '/h', LINE: 'npx -y' },
    inputs: { db: input.default },
    roots: [],
    conceal: () => undefined,
  }
  const resolve = (command) => resolveTarget({ folder, inputs: [input], entry: { command } }, values)
  const words = [`${variable('workspaceFolder')}/s.js`, variable('input:db'), variable(`A:-${variable('HOME')}/x y`)]
  expect((await resolve(`node ${words.join(' ')}`)).args).toEqual([join(folder, 's.js'), join(folder, 'db'), '/h/x y'])
  expect(await resolve(variable('LINE'))).toMatchObject({ command: 'npx', args: ['-y'] })
  await expect(resolve(variable('config:python.path'))).rejects.toThrow(/cannot fill in .*config:python/)
})

test('what is left out or left empty is reported', async () => {
  const project = tempProject({ '.mcp.json': json({ flat: { command: 'x' } }) })
  const env = { KEY: variable('env:OPENAI_API_KEY') }
  const servers = {
    'a b': fixture(),
    a_b: { transport: { type: 'stdio', ...fixture(), env } },
    dies: { command: 'false', env },
  }
  const { hub, states } = await startHub({ project, servers, env: { OPENAI_API_KEY: 'sk-1' } })
  expect(states()).toEqual({ a_b: 'running', dies: 'failed' })
  expect(hub.problems).toEqual([
    expect.stringContaining('neither "servers"'),
    expect.stringContaining('"a b" is left out'),
  ])
  for (const text of [hub.find('a_b').output, hub.find('dies').problem])
    expect(text).toMatch(/is empty, .* key of Tiller's/)
})

test('rules that ask or deny match a name as it was written', async () => {
  const settings = { permission: { mcp: { '*': 'allow', 'My DB__*': 'deny', '@a/b (prod)__pid': 'ask' } } }
  const steps = [search('pid'), use('My_DB__pid'), use('a_b_prod__pid'), use('a_b_prod__pid'), use('a_b_prod__env')]
  const answer = ({ grants }) => ({ kind: 'allow', grants })
  const chat = await playMcp({ 'My DB': fixture(), '@a/b (prod)': fixture() }, steps, { settings, answer })
  expect(json(chat.requests[1])).not.toContain('My_DB')
  expect([chat.outcomes(), chat.of('question').length]).toEqual([['ok', 'error', 'ok', 'ok', 'ok'], 1])
})

test('with every tool denied, neither tool is offered', async () => {
  const chat = await playMcp({ s: fixture(), dead: { command: 'false' } }, [], {
    settings: { permission: { mcp: 'deny' } },
  })
  expect(json(chat.requests)).not.toContain('mcp_')
})
