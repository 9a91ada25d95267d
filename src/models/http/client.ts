import type { APIError, OpenAI } from 'openai'
import type { Credential } from '../../core/credential'
import { fetchOverHttp } from '../../core/http/fetch'
import { ModelError } from '../../core/model'
import type { Api } from '../../core/settings/models'
import { presetFor } from '../presets'

export interface Endpoint {
  baseUrl: string
  /** By default, that of the URL's preset. */
  api?: Api
  apiKey?: string
  /** Supplies `apiKey` anew for each request. */
  credential?: Credential
}

/** The build leaves the rest of the client out. */
export type Client = Pick<OpenAI, 'get' | 'post'>

export const apiOf = ({ api, baseUrl }: Endpoint): Api => api ?? presetFor(baseUrl)?.api ?? 'chat'

/** The longest delay that a timer can hold. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1

/** An `openai` client that takes nothing from the environment, and leaves retries and timeouts to its caller. */
export async function createClient(endpoint: Endpoint): Promise<Client> {
  const { baseUrl, apiKey } = endpoint
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new ModelError('unreachable', `The base URL "${baseUrl}" is not an http:// or https:// address.`)
  }
  const key = apiKey?.trim()
  if (key && /[^ -~]/.test(key)) throw new ModelError('auth', 'The API key has characters that no key can have.')

  const sdk = await import('openai')
  class Bare extends sdk.OpenAI {
    constructor() {
      super({
        baseURL: baseUrl,
        apiKey: key || 'unused',
        adminAPIKey: null,
        organization: null,
        project: null,
        webhookSecret: null,
        logLevel: 'off',
        maxRetries: 0,
        timeout: LONGEST_TIMER_MS,
        fetch: fetchOverHttp,
      })
      // Set afterwards, because the constructor mixes OPENAI_CUSTOM_HEADERS into this option.
      this._options.defaultHeaders = { ...headersFor(endpoint, key), 'x-stainless-timeout': null }
    }

    /** Keeps the whole body, since only some servers put their complaint under `error`. */
    protected override makeStatusError(status: number, body: object, text: string, headers: Headers): APIError {
      return new sdk.APIError(status, body ?? { message: text }, undefined, headers)
    }
  }
  return new Bare()
}

/** `null` removes a header that the client would send. */
function headersFor(endpoint: Endpoint, key?: string): Record<string, string | null> {
  const authorization = key ? `Bearer ${key}` : null
  if (apiOf(endpoint) !== 'messages') return { authorization }
  const isKey = (endpoint.credential?.kind ?? 'key') === 'key'
  return {
    'anthropic-version': '2023-06-01',
    'x-api-key': (isKey && key) || null,
    // Other servers of this API differ in which header they read.
    authorization: isKey && presetFor(endpoint.baseUrl)?.id === 'anthropic' ? null : authorization,
  }
}
