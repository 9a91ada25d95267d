import { describe, expect, test, vi } from 'vitest'
import { catalogueWindow } from '../../../src/models/catalogue'
import { withCost } from '../../../src/models/cost'
import { MODEL } from '../../support/mock-model'
import { connect, setup, stoppedServer } from './harness'

const COUNTS = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 600 } }
const USAGE = { input: 1000, cached: 600, output: 100 }

async function usageOf(usage: unknown, options = {}) {
  const { ask } = await setup([{ text: 'Hi', usage }], options)
  return (await ask()).usage
}

describe('usage', () => {
  test("has cached tokens, under OpenAI's name or DeepSeek's", async () => {
    expect(await usageOf(COUNTS)).toEqual(USAGE)
    expect(await usageOf({ ...COUNTS, prompt_tokens_details: null, prompt_cache_hit_tokens: 600 })).toEqual(USAGE)
  })

  test('is absent when the server reports none', async () => {
    expect(await usageOf(null)).toBeUndefined()
  })

  test('holds only possible numbers, and no cost if nothing was counted', async () => {
    const usage = { ...COUNTS, prompt_tokens: 0, completion_tokens: 'many' }
    expect(await usageOf(usage, { price: { input: 1, output: 1 } })).toEqual({ input: 0, cached: 0, output: 0 })
  })
})

describe('cost', () => {
  test("follows the user's price before the endpoint's", async () => {
    const billed = { ...COUNTS, cost: 0.5 }
    expect((await usageOf(billed, { price: { input: 10, cachedInput: 1, output: 50 } })).cost).toBe(0.0096)
    expect((await usageOf(billed, { price: { input: 10, output: 50 } })).cost).toBe(0.015)
    expect((await usageOf(billed)).cost).toBe(0.5)
  })

  test("adds the provider's own bill when OpenRouter uses the user's key", async () => {
    const billed = { ...COUNTS, cost: 0.25, cost_details: { upstream_inference_cost: 5 } }
    expect((await usageOf({ ...billed, is_byok: true })).cost).toBe(5.25)
    expect((await usageOf({ ...billed, is_byok: false })).cost).toBe(0.25)
  })

  test("comes from the catalogue at a provider's own URL", async () => {
    const { cost } = await withCost(USAGE, { baseUrl: 'https://api.openai.com/v1', model: 'gpt-5.5' })
    expect(cost).toBeCloseTo((400 * 5 + 600 * 0.5 + 100 * 30) / 1e6, 9)
  })

  test('is unknown for an unknown model, and for a known one served elsewhere', async () => {
    expect(await withCost(USAGE, { baseUrl: 'https://api.openai.com/v1', model: 'unheard-of' })).toEqual(USAGE)
    expect(await withCost(USAGE, { baseUrl: 'https://gpu-box.test/v1', model: 'gpt-5.5' })).toEqual(USAGE)
    expect(await usageOf(COUNTS, { model: 'gpt-5.5' })).toEqual(USAGE)
  })
})

describe('the context window', () => {
  const listing = (fields = {}) => ({
    '/v1/models': {
      data: [
        { id: 'other', context_length: 1 },
        { id: MODEL, ...fields },
      ],
    },
  })
  const windowOf = async (routes, options = {}) => (await setup([], options, { routes })).model.contextWindow()

  test("is the user's, if set", async () => {
    expect(await windowOf(listing({ context_length: 9000 }), { contextWindow: 5000 })).toBe(5000)
  })

  test.each(['context_length', 'context_window', 'max_model_len'])("is the model list's %s", async (field) => {
    expect(await windowOf(listing({ [field]: 9000 }))).toBe(9000)
  })

  test.each([
    [
      'Ollama',
      '/api/ps',
      {
        models: [
          { name: 'other', context_length: 1 },
          { name: `${MODEL}:latest`, context_length: 4096 },
        ],
      },
    ],
    [
      'LM Studio',
      '/api/v1/models',
      {
        models: [
          {
            key: MODEL,
            max_context_length: 131_072,
            loaded_instances: [{ id: MODEL, config: { context_length: 4096 } }],
          },
        ],
      },
    ],
    ['llama.cpp', '/props', { default_generation_settings: { n_ctx: 4096 } }],
  ])('is what %s has loaded', async (_name, path, page) => {
    expect(await windowOf({ ...listing({ meta: { n_ctx_train: 131_072 } }), [path]: page })).toBe(4096)
  })

  test("is the catalogue's when the endpoint does not say", async () => {
    expect(await windowOf(listing(), { model: 'gpt-5.5' })).toBe(1_000_000)
    expect(await catalogueWindow('https://openrouter.ai/api/v1', 'openai/gpt-5.5')).toBe(1_050_000)
    expect(await windowOf(listing())).toBeUndefined()
  })

  test('is unknown until a local server has loaded the model, whatever the catalogue says', async () => {
    const loaded = { models: [] }
    const { model, ask } = await setup(['Hi'], { model: 'gpt-5.5' }, { routes: { '/api/ps': loaded } })
    expect(await model.contextWindow()).toBeUndefined()
    loaded.models.push({ name: 'gpt-5.5', context_length: 4096 })
    await ask()
    expect(await model.contextWindow()).toBe(4096)
  })

  test('is asked of a hosted endpoint only once', async () => {
    const toJSON = vi.fn(() => ({ data: [{ id: MODEL, context_length: 9000 }] }))
    const { model, ask } = await setup(['Hi'], {}, { routes: { '/v1/models': { toJSON } } })
    await Promise.all([model.contextWindow(), model.contextWindow(), ask()])
    expect(await model.contextWindow()).toBe(9000)
    expect(toJSON).toHaveBeenCalledOnce()
  })

  test('is unknown when the server is down or answers nonsense', async () => {
    expect(await connect({ baseUrl: await stoppedServer() }).model.contextWindow()).toBeUndefined()
    expect(await windowOf({ ...listing(), '/api/ps': { models: 'none' }, '/props': 'text' })).toBeUndefined()
  })
})
