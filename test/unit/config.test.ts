import { expect, test } from 'vitest'
import { keyFromEnv } from '../../src/models/endpoint'
import { PRESETS } from '../../src/models/presets'
import { approveProjectSettings, loadConfig } from '../../src/node/config'
import { parseLayer, toLayer } from '../../src/node/settings-file'
import { openModels } from '../../src/wiring/models'
import { tempProject, writeFiles } from '../support/files'

const load = (project, env = {}, more = {}) =>
  loadConfig({ env: { ...project.env, ...env }, root: project.root, ...more })

test.each([
  ['a BOM and CRLF', '\ufeff{\r\n"model": "m",\r\n"provider": "ollama",\r\n"maxTokens": 5\r\n}\r\n'],
  ['comments and a trailing comma', '// Mine\n{ "model": "m", /* local */ "provider": "ollama", "maxTokens": 5, }'],
  [
    'other letter case and a quoted number',
    '{ "Model": " m ", "PROVIDER": "Ollama", "max_tokens": "5", "shell": null }',
  ],
  ['UTF-16', Buffer.from('\ufeff{ "model": "m", "provider": "ollama", "maxTokens": 5 }', 'utf16le')],
])('a file with %s reads like a clean one', async (_, content) => {
  const config = await load(tempProject({ '../home/config.jsonc': content }))
  expect([config.settings, config.warnings]).toEqual([{ model: 'm', provider: 'ollama', maxTokens: 5 }, []])
})

test('a mistake is named, with its place', () => {
  expect(() => parseLayer('f', '{\n"model": "a"\n"shell": "b"}')).toThrow('f: comma expected on line 3.')
  expect(() => parseLayer('f', '{"temperature": "warm"}')).toThrow(/f: temperature: .*expected number/)
  expect(parseLayer('f', '{"modle": "a"}').warnings).toEqual(['f: "modle" is not a setting, and was ignored.'])
})

test('the project beats the user, the environment beats both, and flags beat all', async () => {
  const project = tempProject({
    '../home/config.jsonc': '{ "model": "user", "temperature": 1, "maxTokens": 1, "maxContext": 1 }',
    '.tiller/config.jsonc': '{ "temperature": 2, "maxTokens": 2, "maxContext": 2 }',
  })
  const overrides = [toLayer('flags', { maxContext: 4 })]
  const { settings } = await load(project, { TILLER_MAX_TOKENS: '3', TILLER_MAX_CONTEXT: '3' }, { overrides })
  expect(settings).toEqual({ model: 'user', temperature: 2, maxTokens: 3, maxContext: 4 })
})

test('approval is for the exact content', async () => {
  const project = tempProject({ '.tiller/config.jsonc': '{ "shell": "/a/bash" }' })
  expect((await load(project)).settings).toEqual({})
  await approveProjectSettings(await load(project))
  expect((await load(project)).settings).toEqual({ shell: '/a/bash' })
  project.write({ '.tiller/config.jsonc': '{ "shell": "/b/bash" }' })
  expect(await load(project)).toMatchObject({ settings: {}, unapproved: [{ settings: { shell: '/b/bash' } }] })
})

const [OPENAI, DEEPSEEK, CUSTOM] = [
  'https://api.openai.com/v1',
  'https://api.deepseek.com/v1',
  'https://llm.example/v1',
]

test.each([
  [OPENAI, { OPENAI_API_KEY: 'o', DEEPSEEK_API_KEY: 'd' }, 'o'],
  [DEEPSEEK, { OPENAI_API_KEY: 'o', DEEPSEEK_API_KEY: 'd' }, 'd'],
  [CUSTOM, { OPENAI_API_KEY: 'o', DEEPSEEK_API_KEY: 'd' }, undefined],
  [CUSTOM, { OPENAI_API_KEY: 'o', OPENAI_BASE_URL: CUSTOM }, 'o'],
  [OPENAI, { OPENAI_API_KEY: 'o', OPENAI_BASE_URL: CUSTOM }, undefined],
  [CUSTOM, { TILLER_API_KEY: 't' }, 't'],
  [OPENAI, { TILLER_API_KEY: 't', TILLER_BASE_URL: CUSTOM }, undefined],
])('the key for %s from %j is %s', (baseUrl, env, key) => {
  expect(keyFromEnv(baseUrl, env)).toBe(key)
})

test('the endpoint follows the provider, or else the only key', async () => {
  const baseUrlOf = async (settings, env) => (await openModels({ config: () => ({ settings }), env })).provider.baseUrl
  expect([await baseUrlOf({}, {}), await baseUrlOf({}, { DEEPSEEK_API_KEY: 'd' })]).toEqual([OPENAI, DEEPSEEK])
  for (const { id, baseUrl } of PRESETS)
    expect(await baseUrlOf(toLayer('', { provider: id }).settings, {})).toBe(baseUrl)
})

test("a provider replaces a URL from below, providers add up, and a project's model at a provider needs approval", async () => {
  const { root, env, home } = tempProject({ '.tiller/config.jsonc': '{ "model": "deepseek/x" }' })
  writeFiles(home, { 'config.jsonc': '{ "providers": { "a": { "baseUrl": "http://localhost:1/v1" } } }' })
  const flags = toLayer('Flags', { provider: 'vllm', providers: { b: { baseUrl: 'http://localhost:2/v1' } } })
  const { settings, unapproved } = await loadConfig({
    root,
    env: { ...env, OPENAI_BASE_URL: 'http://localhost:3/v1' },
    overrides: [flags],
  })
  expect([settings.baseUrl, settings.model, Object.keys(settings.providers), unapproved.length]).toEqual([
    undefined,
    undefined,
    ['a', 'b'],
    1,
  ])
})
