/** Prices and windows from `@pydantic/genai-prices`, which is large, and so is loaded only when it can help. */

import { isLoopback } from '../core/http/loopback'
import type { Usage } from '../protocol/entries'

/** Only the provider's own URL has its prices: the same model costs something else, or nothing, elsewhere. */
export async function catalogueCost(
  baseUrl: string,
  model: string,
  usage: Usage,
  written: number,
): Promise<number | undefined> {
  if (isLoopback(baseUrl)) return undefined
  const { calcPrice } = await import('@pydantic/genai-prices')
  const tokens = {
    input_tokens: usage.input,
    cache_read_tokens: usage.cached,
    cache_write_tokens: written,
    output_tokens: usage.output,
  }
  return calcPrice(tokens, model, { providerApiUrl: baseUrl })?.total_price
}

export async function catalogueWindow(baseUrl: string, model: string): Promise<number | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices')
  return (calcPrice({}, model, { providerApiUrl: baseUrl }) ?? calcPrice({}, model))?.model.context_window
}
