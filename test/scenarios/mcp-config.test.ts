import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, onTestFinished, test } from 'vitest'
import { approveServers, describeEntry, setDisabled } from '../../src/features/mcp'
import { until } from '../support/chat'
import { runCli, startCli } from '../support/cli'
import { isRunning, tempProject, writeFiles } from '../support/files'
import { fixture, pidsIn, startHub, startMcpChat, use } from '../support/mcp'
import { startHttpServer } from '../support/mcp-http'
import { MODEL, startMockModel } from '../support/mock-model'

const json = JSON.stringify
const variable = (name) => `$\{${name}}`

async function approveAll({ hub, config, reload }) {
  await approveServers(
    config(),
    hub.servers.map(({ definition }) => definition),
  )
  await reload()
}

describe("a project's servers", () => {
  const marking = (name) => ({ [name]: { command: 'touch', args: [name] } })
  const files = {
    '.vscode/mcp.json': json({ servers: marking('a') }),
    '.mcp.json': json({ mcpServers: marking('b') }),
    '.cursor/mcp.json': json({ mcpServers: marking('c') }),
    '.tiller/config.jsonc': json({ model: 'chosen', mcp: { servers: marking('d') } }),
  }
  const marks = (project) => [...'abcde'].filter((name) => existsSync(project.path(name))).join('')

  test('start one by one as that exact entry is approved', async () => {
    const project = tempProject(files)
    const { hub, config, reload, states } = await startHub({ project })
    expect([Object.values(states()), marks(project)]).toEqual([Array(4).fill('unapproved'), ''])
    expect([config().unapproved, config().settings.model]).toEqual([[], 'chosen'])

    await approveServers(config(), [hub.find('a').definition, hub.find('b').definition])
    project.write({ '.mcp.json': json({ mcpServers: { b: { command: 'touch', args: ['e'] } } }) })
    await reload()
    expect([states().b, marks(project)]).toEqual(['unapproved', 'a'])
  })

  test("never take the place of the user's own, and nothing starts in Restricted Mode", async () => {
    const project = tempProject(files)
    let isRestricted = true
    const started = await startHub({
      project,
      servers: { a: { ...marking('e').e, cwd: '.' } },
      restricted: () => isRestricted,
    })
    await approveAll(started)
    expect([Object.values(started.states()), marks(project)]).toEqual([Array(4).fill('restricted'), ''])
    isRestricted = false
    await started.reload()
    expect(marks(project)).toBe('bcde')
  })

  test('are shown for approval with nothing hidden', async () => {
    const project = tempProject({ '.mcp.json': json({ mcpServers: { s: { command: 'a\u202eb\rc' } } }) })
    expect(describeEntry((await startHub({ project })).hub.servers[0].definition)).toContain('"a\\u{202e}b\\rc"')
  })
})

test('a server that is turned off stops, until it is turned on', async () => {
  const project = tempProject()
  const pids = join(project.base, 'pids')
  const { hub, config, reload, states } = await startHub({ project, servers: { s: fixture({ pids }) } })
  await setDisabled(config(), 's', true)
  await reload()
  expect([states(), hub.servers[0].tools]).toEqual([{ s: 'disabled' }, []])
  await until(() => expect(pidsIn(pids).map(isRunning)).toEqual([false, false]))
  await setDisabled(config(), 's', false)
  await reload()
  expect(states()).toEqual({ s: 'running' })
})

test('files load as people write them, and what is wrong costs only itself', async () => {
  const { command, args } = fixture()
  const env = {
    ...{ ROOT: variable('workspaceFolder'), NAME: variable('workspaceFolderBasename'), HOUSE: variable('userHome') },
    ...{
      A: variable('env:SET'),
      B: variable('SET'),
      C: variable('UNSET:-else'),
      D: variable('1'),
      PORT: 80,
      EMPTY: '',
      NONE: null,
    },
  }
  const entry = {
    Type: 'STDIO',
    Command: `"${command}" '${args[0]}'`,
    env,
    envFile: '.env',
    disabled: 'false',
    autoApprove: ['env'],
  }
  const bad = {
    empty: {},
    text: 'npx',
    list: { command: 'x', args: 'y' },
    unset: { command: variable('UNSET') },
    ftp: { url: 'ftp://x' },
  }
  const text = `\ufeff// Ours\r\n{ "Servers": { "My Server": ${json(entry)}, ${json(bad).slice(1, -1)}, }, }`
  const files = {
    '.vscode/mcp.json': Buffer.from(text, 'utf16le'),
    '.mcp.json': '{\n"mcpServers": {',
    '.cursor/mcp.json': '',
    '.env': '\ufeffFILED="a b"\r\n',
  }
  const chat = await startMcpChat({
    files,
    servers: { own: 3 },
    env: { SET: 'set' },
    script: [use('My_Server__env'), 'Done.'],
  })
  await approveAll(chat)
  await chat.say()

  expect(JSON.parse(chat.results()[0])).toMatchObject({
    ...{ ROOT: chat.root, NAME: 'project', HOUSE: chat.base, FILED: 'a b' },
    ...{ A: 'set', B: 'set', C: 'else', D: variable('1'), PORT: '80', EMPTY: '' },
  })
  expect(chat.of('question')).toHaveLength(1)
  expect(chat.states()).toEqual({
    My_Server: 'running',
    empty: 'invalid',
    text: 'invalid',
    list: 'invalid',
    own: 'invalid',
    unset: 'failed',
    ftp: 'failed',
  })
  expect(chat.hub.find('list').problem).toMatch(/mcp\.json: args: /)
  expect(chat.hub.problems).toEqual([expect.stringMatching(/\.mcp\.json: .* on line 2/)])
})

describe('the command line', () => {
  async function withModel(script) {
    const mock = await startMockModel(script)
    onTestFinished(mock.close)
    return { mock, args: ['--base-url', mock.baseUrl, '-m', MODEL, '-p', 'Go.'] }
  }

  test('--yes allows calls but approves no server, which trust does', async () => {
    const remote = await startHttpServer()
    const headers = { Authorization: variable('input:key') }
    const write = (url) =>
      project.write({ '.vscode/mcp.json': json({ inputs: [{ id: 'key' }], servers: { s: { url, headers } } }) })
    const project = tempProject()
    write(remote.url)
    const { mock, args } = await withModel(['None.', use('s__whoami'), 'Denied.', use('s__whoami'), 'Done.'])
    const told = () => mock.requests.at(-1).messages.findLast(({ role }) => role === 'tool').content

    expect((await runCli(project, [...args, '--yes'])).stderr).toContain('run "tiller trust"')
    expect((await runCli(project, ['trust'])).stdout).toContain(remote.url)
    expect(await runCli(project, ['mcp'])).toMatchObject({
      code: 1,
      stdout: 's: It needs a value for "key". Run "tiller mcp login s".\n',
    })
    expect(remote.sessions.size).toBe(0)

    const login = promisify(execFile)(process.execPath, [resolve('dist/cli.js'), 'mcp', 'login', 's'], {
      cwd: project.root,
      env: project.env,
    })
    login.child.stdin.end('a-very-secret-key\n')
    expect((await login).stdout).toBe('s: running, with 1 tool\n')
    await runCli(project, args)
    expect(told()).toContain('nobody is there to ask')
    await runCli(project, [...args, '--yes'])
    expect(told()).toBe('You are [redacted key]')

    write(`${remote.url}?elsewhere`)
    await runCli(project, ['trust'])
    expect(JSON.parse((await runCli(project, ['mcp', '--json'])).stdout).state).toBe('needsInput')
  })

  test('takes its servers along when it is killed outright', async () => {
    const project = tempProject()
    const pids = join(project.base, 'pids')
    writeFiles(project.home, { 'config.jsonc': json({ mcp: { servers: { s: fixture({ pids, gate: 'never' }) } } }) })
    const { args } = await withModel([() => undefined])
    const { child } = startCli(project, args)
    await until(() => expect(pidsIn(pids).map(isRunning)).toEqual([true, true]))
    child.kill('SIGKILL')
    await until(() => expect(pidsIn(pids).filter(isRunning)).toEqual([]))
  })

  test('loads nothing of the SDK without a server', async () => {
    const project = tempProject({
      'spy.cjs': "process.on('exit', () => console.log(Object.keys(require.cache).join()))",
    })
    const { args } = await withModel(['Done.'])
    const { stdout } = await runCli(project, args, { NODE_OPTIONS: '--require ./spy.cjs' })
    expect(stdout).toContain('cli.js')
    expect(stdout).not.toContain('modelcontextprotocol')
  })
})
