/** What a first run needs: which servers there are, whether a key works, and which models it reaches. */
import { ModelError } from '../core/model'
import type { Endpoint } from './http/client'
import { besideApi, getJson } from './http/get'
import { isRecord, positive } from './json'
import { presetFor, serverName } from './presets'

export interface ListedModel {
  id: string
  contextWindow?: number
}

const WINDOW_FIELDS = ['context_length', 'context_window', 'max_model_len', 'max_input_tokens']
const TIMEOUT_MS = 15_000
const LOCAL_TIMEOUT_MS = 1000

export async function listModels(endpoint: Endpoint, signal?: AbortSignal): Promise<ListedModel[]> {
  const preset = presetFor(endpoint.baseUrl)?.id
  // Anthropic's list comes in pages of 20.
  const page = await getJson(endpoint, preset === 'anthropic' ? '/models?limit=1000' : '/models', {
    timeoutMs: TIMEOUT_MS,
    signal,
  })
  // Ollama's `data` is null until a model is pulled. A ChatGPT plan has a list of its own.
  const field = endpoint.credential?.kind === 'chatgpt' && isRecord(page) && page.models ? 'models' : 'data'
  const list = isRecord(page) ? page[field] : page
  if (list === null) return []
  if (!Array.isArray(list)) {
    throw new ModelError(
      'rejected',
      'The server did not answer with a list of models. Check the base URL: most end in /v1.',
    )
  }
  return list.filter(isRecord).flatMap((model) => {
    const { slug, id = slug, visibility = 'list' } = model
    if (typeof id !== 'string' || (field === 'models' && visibility !== 'list')) return []
    const contextWindow = WINDOW_FIELDS.map((name) => positive(model[name])).find(Boolean)
    return { id: preset === 'gemini' ? id.replace(/^models\//, '') : id, ...(contextWindow && { contextWindow }) }
  })
}

/** Rejects unless the endpoint answers and accepts the key. It spends no tokens. */
export async function verifyKey(endpoint: Endpoint, signal?: AbortSignal): Promise<void> {
  const refusal = (who: Endpoint, path: string): Promise<ModelError | undefined> =>
    getJson(who, path, { timeoutMs: TIMEOUT_MS, signal }).then(
      () => undefined,
      (error) => (error instanceof ModelError && error.kind === 'auth' ? error : undefined),
    )

  await listModels(endpoint, signal)
  if (await refusal({ baseUrl: endpoint.baseUrl, api: endpoint.api }, '/models')) return
  // A list that anyone may read proves nothing. OpenRouter and llama.cpp each guard one of these pages.
  const refusals = await Promise.all(['/key', besideApi(endpoint, '/props')].map((path) => refusal(endpoint, path)))
  signal?.throwIfAborted()
  const refused = refusals.find(Boolean)
  if (refused) throw refused
}

export async function findLocalServers(urls: string[]): Promise<{ name: string; baseUrl: string }[]> {
  const signal = AbortSignal.timeout(LOCAL_TIMEOUT_MS)
  const lists = await Promise.allSettled(urls.map((baseUrl) => listModels({ baseUrl }, signal)))
  return urls
    .filter((_, index) => lists[index]?.status === 'fulfilled')
    .map((baseUrl) => ({ name: serverName(baseUrl), baseUrl }))
}
