/** What a first run needs: which servers there are, whether a key works, and which models it reaches. */
import { ModelError } from '../core/model'
import type { Endpoint } from './http/client'
import { besideApi, getJson } from './http/get'
import { isRecord, positive } from './json'
import { serverName } from './presets'

export interface ListedModel {
  id: string
  contextWindow?: number
}

const TIMEOUT_MS = 15_000
const LOCAL_TIMEOUT_MS = 1000

export async function listModels(endpoint: Endpoint, signal?: AbortSignal): Promise<ListedModel[]> {
  const page = await getJson(endpoint, '/models', { timeoutMs: TIMEOUT_MS, signal })
  // Ollama's `data` is null until a model is pulled.
  const list = isRecord(page) ? page.data : page
  if (list === null) return []
  if (!Array.isArray(list)) {
    throw new ModelError(
      'rejected',
      'The server did not answer with a list of models. Check the base URL: most end in /v1.',
    )
  }
  return list.filter(isRecord).flatMap(({ id, context_length, context_window, max_model_len }) => {
    const contextWindow = positive(context_length ?? context_window ?? max_model_len)
    return typeof id === 'string' ? [{ id, ...(contextWindow && { contextWindow }) }] : []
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
