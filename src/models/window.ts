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
    loaded_instances?: { id?: string; config?: { context_length?: number } }[]
  }[]
}

const TIMEOUT_MS = 3000

/**
 * The page of each local server that tells its window: Ollama's, LM Studio's and llama.cpp's.
 * They load a model with a window of their own choosing, often far below what the model could take.
 */
const RUNNERS: Record<string, (page: RunnerPage, model: string) => number | undefined> = {
  '/api/ps': ({ models }, model) =>
    models?.find(({ name }) => name === model || name === `${model}:latest`)?.context_length,
  '/api/v1/models': ({ models }, model) => {
    const instances = models?.flatMap(({ loaded_instances = [] }) => loaded_instances)
    return instances?.find(({ id }) => id === model)?.config?.context_length
  },
  '/props': (page) => page.default_generation_settings?.n_ctx,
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
  const answers = Object.entries(RUNNERS).map(async ([path, read]) => {
    const page = (await getJson(endpoint, besideApi(endpoint, path), { timeoutMs: TIMEOUT_MS })) as RunnerPage
    return page.models || page.default_generation_settings ? [positive(read(page, model))] : []
  })
  const found = (await Promise.allSettled(answers)).flatMap((answer) =>
    answer.status === 'fulfilled' ? answer.value : [],
  )
  return found.length > 0 ? { tokens: found.find(Boolean), settled: false } : undefined
}
