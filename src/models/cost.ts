import type { Price } from '../core/settings/models'
import type { Usage } from '../protocol/entries'
import { catalogueCost } from './catalogue'
import type { Endpoint } from './http/client'
import { positive } from './json'

/** With the input tokens that were written to the cache, which may cost more than others. */
export type Reported = Usage & { written?: number }

/** Adds the cost: by the user's price, else as the endpoint billed it, else by the catalogue. */
export async function withCost(
  reported: Reported,
  { baseUrl, model, price, credential }: Endpoint & { model: string; price?: Price },
): Promise<Usage> {
  const input = positive(reported.input) ?? 0
  const cached = Math.min(positive(reported.cached) ?? 0, input)
  const usage = { input, cached, output: positive(reported.output) ?? 0 }
  // No request is empty, so a count of zero means that the server did not count.
  if (input === 0) return usage
  // A plan is paid by the month.
  if (credential?.kind === 'chatgpt') return usage
  const written = Math.min(positive(reported.written) ?? 0, input - cached)
  const cost = price
    ? costAt(price, usage, written)
    : (reported.cost ?? (await catalogueCost(baseUrl, model, usage, written)))
  return cost === undefined ? usage : { ...usage, cost }
}

function costAt(price: Price, { input, cached, output }: Usage, written: number): number {
  const { cachedInput = price.input, cacheWrite = price.input } = price
  const plain = input - cached - written
  return (plain * price.input + cached * cachedInput + written * cacheWrite + output * price.output) / 1e6
}
