import { catalogueWindow } from './catalogue'
import { listModels } from './discovery'
import type { Endpoint } from './http/client'
import { besideApi, getJson } from './http/get'
import { positive } from './json'
import { presetFor } from './presets'

export interface Window {
  tokens?: number
  /** False when a later look may differ: the server was down, or it chooses a window each time it loads a model. */
  settled: boolean
}

/** The parts of the local servers' own pages that tell what they have loaded. */
interface RunnerPage {
  default_generation_settings?: { n_ctx?: number }
  models?: {
    name?: string
    context_length?: number
    key?: string
    loaded_instances?: { id?: string; config?: { context_length?: number } }[]
  }[]
}

const TIMEOUT_MS = 3000

/** A local server loads a model with a window of its own choosing, often far below what the model could take. */
const RUNNERS: Record<string, (model: string) => { path: string; read(page: RunnerPage): number | undefined }> = {
  ollama: (model) => ({
    path: '/api/ps',
    read: ({ models }) => models?.find(({ name }) => name === model || name === `${model}:latest`)?.context_length,
  }),
  lmstudio: (model) => ({
    path: '/api/v1/models',
    read: ({ models }) =>
      models?.flatMap(({ key, loaded_instances = [] }) =>
        loaded_instances.filter(({ id }) => id === model || key === model),
      )[0]?.config?.context_length,
  }),
  llamacpp: (model) => ({
    path: `/props?model=${encodeURIComponent(model)}`,
    read: (page) => page.default_generation_settings?.n_ctx,
  }),
}

/** Asks the endpoint, and then the catalogue. Never rejects. */
export async function findWindow(endpoint: Endpoint, model: string): Promise<Window> {
  if (!URL.canParse(endpoint.baseUrl)) return { settled: true }
  const listed = await listModels(endpoint, AbortSignal.timeout(TIMEOUT_MS)).catch(() => undefined)
  const tokens = listed?.find(({ id }) => id === model)?.contextWindow
  if (tokens) return { tokens, settled: true }

  const preset = presetFor(endpoint.baseUrl)
  const hosted = preset && !preset.local
  const loaded = listed && !hosted ? await askRunners(endpoint, model) : undefined
  return loaded ?? { tokens: await catalogueWindow(endpoint.baseUrl, model), settled: listed !== undefined }
}

/** Undefined if the endpoint is none of the known local servers. Any of them may be on any port. */
async function askRunners(endpoint: Endpoint, model: string): Promise<Window | undefined> {
  const answers = Object.values(RUNNERS).map(async (runner) => {
    const { path, read } = runner(model)
    const page = (await getJson(endpoint, besideApi(endpoint, path), { timeoutMs: TIMEOUT_MS })) as RunnerPage
    return page.models || page.default_generation_settings ? [positive(read(page))] : []
  })
  const found = (await Promise.allSettled(answers)).flatMap((answer) =>
    answer.status === 'fulfilled' ? answer.value : [],
  )
  return found.length > 0 ? { tokens: found.find(Boolean), settled: false } : undefined
}
