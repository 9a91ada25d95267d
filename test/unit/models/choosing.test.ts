import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { openModels } from '../../../src/wiring/models'
import { MODEL } from '../../support/mock-model'
import { serve } from './harness'

const GATEWAY = 'https://gateway.test/v1'
const KEYS = { OPENAI_API_KEY: 'o', ANTHROPIC_API_KEY: 'a', OPENROUTER_API_KEY: 'r' }
const open = (settings, { managed, env = {}, ...host } = {}) =>
  openModels({ config: () => ({ settings, managed }), env, ...host })
const policy = (allow, settings = {}) => ({ managed: { owner: 'Acme', settings, allow } })

/** By provider. */
async function keysOf(models) {
  const pairs = models.providers.map(async (each) => [each.id, await models.credentialFor(each)?.token()])
  return Object.fromEntries((await Promise.all(pairs)).filter(([, key]) => key))
}

describe('a name', () => {
  test.each([
    [{}, 'gpt-5', 'openai', 'gpt-5'],
    [{}, 'anthropic/claude', 'anthropic', 'claude'],
    [{}, 'openrouter/anthropic/claude', 'openrouter', 'anthropic/claude'],
    [{}, 'openrouter/auto', 'openrouter', 'openrouter/auto'],
    [{}, 'ollama/hf.co/a/b:Q4', 'ollama', 'hf.co/a/b:Q4'],
    [{ provider: 'deepseek' }, 'anthropic/claude', 'anthropic', 'claude'],
    [{ provider: 'openrouter' }, 'anthropic/claude', 'openrouter', 'anthropic/claude'],
    [{ provider: 'lmstudio' }, 'openai/gpt-oss-20b', 'lmstudio', 'openai/gpt-oss-20b'],
    [{ baseUrl: GATEWAY }, 'openrouter/a/b', 'custom', 'openrouter/a/b'],
    [{ baseUrl: GATEWAY }, 'anthropic//claude', 'anthropic', 'claude'],
    [{ baseUrl: GATEWAY }, '/models/a.gguf', 'custom', '/models/a.gguf'],
    [{ providers: { work: { baseUrl: GATEWAY } } }, 'work/openai/gpt', 'work', 'openai/gpt'],
  ])('with %j, %s is at %s as %s', async (settings, model, provider, id) => {
    const models = await open({ ...settings, model }, { env: KEYS })
    expect([models.provider.id, models.get().name]).toEqual([provider, id])
  })

  test("stays with OpenRouter when that has the only key, and follows the chosen model's provider", async () => {
    const routed = await open({ model: 'anthropic/claude' }, { env: { OPENROUTER_API_KEY: 'r' } })
    expect(routed.name).toBe('openrouter/anthropic/claude')
    const models = await open({ model: 'anthropic/opus' }, { env: KEYS })
    models.choose('haiku')
    expect(models.name).toBe('anthropic/haiku')
  })

  test('that is listed leads back to its model, whatever is in use', async () => {
    const ids = fc.constantFrom('openai', 'anthropic', 'openrouter', 'ollama')
    const main = fc.oneof(fc.constantFrom({}, { baseUrl: GATEWAY }), fc.record({ provider: ids }))
    const model = fc.array(fc.oneof(ids, fc.constantFrom('x', '')), { minLength: 1, maxLength: 3 })
    const property = fc.asyncProperty(main, ids, ids, model, async (settings, first, second, parts) => {
      const id = `${parts.join('/')}y`
      const models = await open({ ...settings, model: `${first}//m` }, { env: KEYS })
      models.choose(models.nameOf({ provider: models.providers.find((each) => each.id === second), id }))
      expect([models.provider.id, models.get().name]).toEqual([second, id])
    })
    await fc.assert(property, { seed: 11, numRuns: 300 })
  })
})

test.each([
  [{}, 'key', /OPENAI_API_KEY/],
  [{ model: 'anthropic/claude' }, 'key', /ANTHROPIC_API_KEY/],
  [{ model: 'azure/mine' }, 'url', /AZURE_OPENAI_ENDPOINT/],
  [{ baseUrl: GATEWAY }, 'model', /gateway.test/],
  [{ model: 'vscode/copilot/gpt' }, 'editor', /inside VS Code/],
])('%j lacks its %s', async (settings, what, message) => {
  const models = await open(settings)
  expect(models.missing().what).toBe(what)
  expect(() => models.get()).toThrow(message)
})

test.each([
  [undefined, 'chat'],
  ['openai', 'responses'],
  ['anthropic', 'messages'],
])("a custom URL with the provider %s speaks %s, and neither needs nor gets that one's key", async (provider, api) => {
  const models = await open({ baseUrl: GATEWAY, provider, model: 'm' }, { env: KEYS })
  expect([models.provider.api, models.missing(), models.credentialFor(models.provider)]).toEqual([
    api,
    undefined,
    undefined,
  ])
})

describe('a key goes only where it is for', () => {
  const work = { baseUrl: 'https://work.test/v1' }

  test.each([
    [{ baseUrl: GATEWAY, providers: { work } }, { env: { TILLER_API_KEY: 't' } }, { custom: 't' }],
    [{ model: 'deepseek/m' }, { given: { key: 'k' } }, { openai: 'k' }],
    [{ model: 'deepseek/m' }, { given: { key: 'k', model: 'deepseek/m' } }, { deepseek: 'k' }],
    [{ providers: { anthropic: work } }, { env: { ANTHROPIC_API_KEY: 'a' } }, {}],
    [{}, { env: { ANTHROPIC_API_KEY: 'a', ANTHROPIC_BASE_URL: GATEWAY } }, {}],
    [{ providers: { work: { ...work, keyVariable: 'WORK' } } }, { env: { WORK: 'w' } }, { work: 'w' }],
    [{}, { env: { AZURE_OPENAI_API_KEY: 'z', AZURE_OPENAI_ENDPOINT: 'https://a.openai.azure.com/' } }, { azure: 'z' }],
  ])('%j with %j', async (settings, host, expected) => {
    expect(await keysOf(await open(settings, host))).toEqual(expected)
  })

  test('after the endpoint has changed', async () => {
    const settings = { baseUrl: GATEWAY }
    const models = await open(settings, { env: { TILLER_API_KEY: 't' } })
    Object.assign(settings, work)
    await models.refresh()
    expect(await keysOf(models)).toEqual({})
  })
})

test('lists every provider that is set up, with overrides, and names the one that fails', async () => {
  const [main, other, locked] = await Promise.all([serve(), serve(), serve([], { apiKey: 'x' })])
  const providers = {
    other: { baseUrl: other.baseUrl, models: { [MODEL]: { maxContext: 7 }, extra: {} } },
    locked: { baseUrl: locked.baseUrl },
  }
  const models = await open({ baseUrl: main.baseUrl, model: MODEL, maxContext: 5, providers })
  expect(await models.list()).toMatchObject([
    { models: [{ name: `custom/${MODEL}` }] },
    { models: [{ name: `other/${MODEL}`, contextWindow: 7 }, { name: 'other/extra' }] },
    { models: [], problem: expect.stringContaining('401') },
  ])
  expect(await Promise.all([models.get().contextWindow(), models.get(`other/${MODEL}`).contextWindow()])).toEqual([
    5, 7,
  ])
})

describe("an organisation's policy", () => {
  test("counts a preset's id only at the preset's URL", async () => {
    const [endpoints, names] = [policy({ endpoints: ['anthropic'] }), policy({ models: ['anthropic/*'] })]
    for (const limit of [endpoints, names]) {
      const whatLacks = async (settings) => (await open(settings, { ...limit, env: KEYS })).missing()?.what
      expect(await whatLacks({ model: 'anthropic/claude' })).toBeUndefined()
      expect(await whatLacks({ provider: 'anthropic', baseUrl: GATEWAY })).toBe('permission')
      expect(await whatLacks({ model: 'anthropic/c', providers: { anthropic: { baseUrl: GATEWAY } } })).toBe(
        'permission',
      )
    }
  })

  test('hides what it forbids, and covers named and editor models', async () => {
    const [allowed, other] = await Promise.all([serve(), serve()])
    const providers = { custom: { models: { big: {} } }, other: { baseUrl: other.baseUrl } }
    const editor = { list: async () => [{ id: MODEL }] }
    const limits = policy({ endpoints: [allowed.baseUrl], models: ['mock-*'] })
    const models = await open({ baseUrl: allowed.baseUrl, model: MODEL, providers }, { ...limits, editor })
    expect(await models.list()).toMatchObject([{ models: [{ id: MODEL }] }])
    expect(models.providers.map(({ id }) => id)).toEqual(['custom'])
    for (const name of ['big', `other/${MODEL}`, `vscode/${MODEL}`]) {
      expect(() => models.get(name)).toThrow('Acme does not allow')
      expect(() => models.choose(name)).toThrow('Acme does not allow')
    }
  })

  test('that locks the model refuses a switch', async () => {
    const models = await open({ model: 'a' }, { ...policy({}, { model: 'a' }), env: KEYS })
    expect(() => models.choose('b')).toThrow('Acme has locked the setting "model".')
  })
})
