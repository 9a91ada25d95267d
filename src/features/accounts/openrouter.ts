/** OpenRouter's sign-in needs no registration, and ends in an ordinary key. */
import { fetchOverHttp } from '../../core/http/fetch'
import { oneLine } from '../../core/text'
import type { Browser } from '../../node/redirect'
import { authorize } from './authorize'

export const OPENROUTER = { baseUrl: 'https://openrouter.ai/api/v1' }

export async function keyFromOpenRouter({ baseUrl }: typeof OPENROUTER, browser: Browser): Promise<string> {
  const { answer, verifier } = await authorize(browser, '/callback', ({ redirect_uri, state, ...challenge }) => {
    const query = new URLSearchParams({ callback_url: `${redirect_uri}?state=${state}`, ...challenge })
    return new URL(`/auth?${query}`, baseUrl)
  })
  const code = answer.searchParams.get('code')
  const response = await fetchOverHttp(`${baseUrl}/auth/keys`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ code, code_verifier: verifier, code_challenge_method: 'S256' }),
    signal: browser.signal,
  })
  const { key, error } = Object(await response.json().catch(() => undefined))
  if (response.ok && key && typeof key === 'string') return key
  throw new Error(`OpenRouter gave no key: ${oneLine(String(error?.message ?? `status ${response.status}`), 300)}`)
}
