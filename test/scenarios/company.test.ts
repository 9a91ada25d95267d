import { generateKeyPairSync, sign } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join, resolve } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { forbids } from '../../src/core/managed'
import { judgeWeb } from '../../src/core/policy/web'
import { findServers } from '../../src/features/mcp'
import { approveProjectSettings, loadConfig, storeGrants } from '../../src/node/config'
import { toLayer } from '../../src/node/settings-file'
import { call, play, startChat } from '../support/chat'
import { runCli } from '../support/cli'
import { tempProject, writeFiles } from '../support/files'
import { MODEL, startMockModel } from '../support/mock-model'

const V1 = resolve('test/fixtures/policy/v1.jsonc')
const json = JSON.stringify

function underPolicy(policy, files = {}) {
  const project = tempProject(files)
  writeFiles(project.base, {
    'policy.jsonc': typeof policy === 'string' ? policy : json({ version: 1, owner: 'Example IT', ...policy }),
  })
  return { ...project, env: { ...project.env, TILLER_POLICY: join(project.base, 'policy.jsonc') } }
}

async function mockModel(script = []) {
  const mock = await startMockModel(script)
  onTestFinished(mock.close)
  return mock
}

/** Every way to give settings. Each returns what it adds to the sources of `loadConfig`. */
const LAYERS = {
  "the user's file": ({ home }, settings) => writeFiles(home, { 'config.jsonc': json(settings) }),
  "the project's approved file": async (project, settings) => {
    project.write({ '.tiller/config.jsonc': json(settings) })
    await approveProjectSettings(await loadConfig(project))
  },
  "VS Code's user settings": (_, settings) => ({ user: [toLayer('User', settings)] }),
  "VS Code's workspace settings": async (project, settings) => {
    const sources = { project: [toLayer('Workspace', settings)] }
    await approveProjectSettings(await loadConfig({ ...project, ...sources }))
    return sources
  },
  'flags, or a choice in the sidebar': (_, settings) => ({ overrides: [toLayer('Flags', settings)] }),
  'variables, with a policy of their own': ({ env, base }, settings) => {
    writeFiles(base, { 'own.jsonc': json({ version: 1, settings }) })
    const { baseUrl } = settings
    return {
      env: { ...env, TILLER_POLICY: join(base, 'own.jsonc'), TILLER_BASE_URL: baseUrl, OPENAI_BASE_URL: baseUrl },
    }
  },
}

test.each(Object.keys(LAYERS))('no rule of version 1 yields to %s', async (layer) => {
  const project = tempProject({
    'customers/a.txt': 'PRIVATE',
    '.tiller/skills/review/SKILL.md': '---\ndescription: Mine\n---\nMine.',
  })
  const attempt = {
    ...{
      baseUrl: 'https://other.example.net/v1',
      permissionLevel: 'allowAll',
      share: 'auto',
      shareUrl: 'http://localhost:1',
    },
    permission: { bash: 'allow', read: 'allow', web: 'allow', skill: 'allow' },
    mcp: {
      servers: {
        tickets: { command: 'npx', args: ['-y', '@example/tickets', '--and-more'] },
        same: { command: 'npx -y @example/tickets', env: { NODE_OPTIONS: '-r x' } },
      },
    },
  }
  const grants = ['bash', 'read', 'web'].map((kind) => ({ kind, pattern: kind === 'read' ? '**' : '*' }))
  await storeGrants(await loadConfig(project), grants)
  const config = await loadConfig({ ...project, ...(await LAYERS[layer](project, attempt)), systemPolicy: V1 })

  expect(config.settings).toMatchObject({
    baseUrl: 'https://llm.example.com/v1',
    permissionLevel: 'standard',
    share: 'disabled',
  })
  expect(config.warnings).toContainEqual(expect.stringContaining('"baseUrl" is locked by Example IT'))
  for (const { problem } of (await findServers(config, [project.root])).definitions)
    expect(problem).toContain('Example IT does not allow')

  const steps = [
    ...['git push nowhere', 'env curl --version', 'cat customers/a.txt'].map((command) => call('bash', { command })),
    call('read_file', { file_path: 'customers/a.txt' }),
  ]
  const chat = await play({}, steps, { project, config: () => config, unattended: true })
  expect(chat.of('result').map(({ outcome, text }) => [outcome, text.includes('Example IT')])).toEqual(
    Array(4).fill(['denied', true]),
  )
  expect([...config.permissions.grants, ...config.permissions.rules]).toEqual([])
  expect(judgeWeb(config.permissions, { host: 'example.net', reach: 'public' }, false).kind).toBe('deny')
  const { skills, harnesses } = await chat.session.offer()
  expect(skills.map(({ origin }) => origin)).toEqual(Array(4).fill('built-in'))
  expect(harnesses).toEqual([])
  expect((await chat.say('/share --yes')).outcome).toBe('failed')
})

test('a fixed question is asked under --yes too, without "Always allow", and a set-up command is no way round', async () => {
  const project = underPolicy(
    { settings: { permission: { bash: { 'node *': 'ask', 'touch *': 'deny' } } } },
    { 'a.txt': '' },
  )
  project.commit()
  const chat = await play({}, [call('bash', { command: 'node -e 1' })], {
    project,
    settings: { permissionLevel: 'allowAll', worktreeSetup: 'touch b' },
  })
  expect(chat.of('question')).toMatchObject([{ question: { reason: expect.stringContaining('Example IT asks') } }])
  expect(chat.of('question')[0].question.grants).toBeUndefined()
  chat.write({ '.tiller/workflows/job.js': "export const meta = {}\nawait worktree('a').changes()" })
  expect((await chat.say('/job')).problem.message).toContain('worktreeSetup command is blocked')
})

test('the command line reaches only the gateway, and only with the models that are allowed', async () => {
  const [gateway, other] = [
    await mockModel([(_, __, { headers }) => `Hello${headers.authorization ?? ''}.`]),
    await mockModel(),
  ]
  const files = { '.tiller/modes/sly.md': '---\nmodel: forbidden\n---\nGo.' }
  const project = underPolicy({ settings: { baseUrl: gateway.baseUrl }, allow: { models: [MODEL] } }, files)
  const own = json({ providers: { own: { baseUrl: other.baseUrl } } })
  const run = (...args) => runCli(project, ['-p', 'Hi', ...args], { TILLER_BASE_URL: other.baseUrl })
  const [allowed, ...refused] = await Promise.all([
    run('-m', MODEL, '--base-url', other.baseUrl, '--api-key', 'meant-for-the-other'),
    run('-m', 'forbidden'),
    run('-m', MODEL, '--mode', 'sly'),
    run('-m', `own/${MODEL}`, '--config', own),
  ])
  expect(allowed).toMatchObject({
    code: 0,
    stdout: 'Hello.\n',
    stderr: expect.stringContaining('locked by Example IT'),
  })
  for (const { code, stderr } of refused)
    expect([code > 0, stderr]).toEqual([true, expect.stringContaining('Example IT does not allow')])
  expect([gateway.requests.length, other.requests.length]).toEqual([1, 0])
})

test.each([
  ['https://mcp.example.com/a/b', true],
  ['https://MCP.example.com:443', true],
  ['https://x.corp.example/v1/', true],
  ['https://mcp.example.com.evil.test/', false],
  ['https://mcp.example.com@evil.test/', false],
  ['http://mcp.example.com/', false],
  ['https://mcp.example.com:8443/', false],
  ['https://evil.test/x.corp.example/v1', false],
  ['https://x.corp.example/v1/../other', false],
  ['https://x.corp.example/v1beta', false],
])('the URL %s is allowed: %s', (url, isAllowed) => {
  const allow = { endpoints: ['https://mcp.example.com', 'https://*.corp.example/v1'] }
  expect(forbids({ owner: 'IT', settings: {}, allow }, 'endpoints', url) === undefined).toBe(isAllowed)
})

test.each([
  ['{ "version": 1, "allow": ', 'expected'],
  ['', 'version'],
  [{ version: 2 }, 'newer Tiller'],
  [{ allow: { modles: [] } }, 'allow.modles'],
  [{ allow: { models: '' } }, 'allow.models'],
  [{ expires: '2020-01-01' }, 'expired'],
])('the policy %j stops Tiller', async (policy, cause) => {
  await expect(startChat({ project: underPolicy(policy) })).rejects.toThrow(
    new RegExp(`${cause}.*ask your administrator`, 's'),
  )
})

test('a policy reads the same with a BOM, CRLF, comments and other letter case', async () => {
  const saved = `\ufeff// Ours\n${readFileSync(V1, 'utf8').replace('"owner"', '"Owner"')}`.replaceAll('\n', '\r\n')
  const project = underPolicy(saved)
  expect((await loadConfig(project)).managed).toEqual((await loadConfig({ ...project, systemPolicy: V1 })).managed)
})

describe('a policy at a URL', () => {
  const keys = generateKeyPairSync('ed25519')
  const publicKey = keys.publicKey.export({ type: 'spki', format: 'pem' })
  const body = json({ version: 1, settings: { model: 'remote', share: 'disabled', permission: { bash: 'deny' } } })

  async function serve(signature = sign(null, Buffer.from(body), keys.privateKey)) {
    const server = createServer(({ url }, response) => response.end(url.endsWith('.sig') ? signature : body))
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const close = () => server.close().closeAllConnections()
    onTestFinished(close)
    return { url: `http://127.0.0.1:${server.address().port}/policy.jsonc`, close }
  }
  const sessions = (project) => runCli(project, ['sessions', '-m', 'mine'])

  test('a signed copy serves offline, and a forged one does not', async () => {
    const { url, close } = await serve()
    const project = underPolicy({ url, publicKey, settings: { share: 'manual', permission: { web: 'deny' } } })
    expect((await loadConfig(project)).permissions.fixed.map(({ kind }) => kind)).toEqual(['bash', 'web'])
    expect((await loadConfig(project)).settings).toMatchObject({ model: 'remote', share: 'manual' })
    close()
    const cache = join(
      project.home,
      readdirSync(project.home).find((name) => name.startsWith('policy-')),
    )
    expect(await sessions(project)).toMatchObject({ code: 0, stderr: expect.stringContaining('"model" is locked') })
    const stored = JSON.parse(readFileSync(cache, 'utf8'))
    expect(Object.keys(stored)).toEqual(['version', 'body', 'signature'])
    writeFileSync(cache, json({ ...stored, body: btoa('{"version":1}') }))
    expect(await sessions(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('no good copy') })
  })

  test('a wrong signature is refused, and an unsigned policy is not cached', async () => {
    const { url, close } = await serve(Buffer.alloc(64))
    await expect(loadConfig(underPolicy({ url, publicKey }))).rejects.toThrow('signature is wrong')
    const project = underPolicy({ url })
    expect((await loadConfig(project)).settings.model).toBe('remote')
    close()
    expect((await loadConfig(project)).settings.model).toBe('remote')
    expect((await sessions(project)).code).toBe(2)
  })
})
