import type { APIError, OpenAI } from 'openai'
import { fetchOverHttp } from '../../core/http/fetch'
import { ModelError } from '../../core/model'

export interface Endpoint {
  baseUrl: string
  apiKey?: string
}

/** The longest delay that a timer can hold. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1

/** An `openai` client that takes nothing from the environment, and leaves retries and timeouts to its caller. */
export async function createClient({ baseUrl, apiKey }: Endpoint): Promise<OpenAI> {
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new ModelError('unreachable', `The base URL "${baseUrl}" is not an http:// or https:// address.`)
  }
  const key = apiKey?.trim()
  if (key && /[^ -~]/.test(key)) throw new ModelError('auth', 'The API key has characters that no key can have.')

  const sdk = await import('openai')
  class Client extends sdk.OpenAI {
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
      this._options.defaultHeaders = { authorization: key ? undefined : null, 'x-stainless-timeout': null }
    }

    /** Keeps the whole body, since only some servers put their complaint under `error`. */
    protected override makeStatusError(status: number, body: object, text: string, headers: Headers): APIError {
      return new sdk.APIError(status, body ?? { message: text }, undefined, headers)
    }
  }
  return new Client()
}
