import type { Price } from '../core/settings/models'
import type { Usage } from '../protocol/entries'
import { catalogueCost } from './catalogue'
import { positive } from './json'

/** Adds the cost: by the user's price, else as the endpoint billed it, else by the catalogue. */
export async function withCost(
  reported: Usage,
  { baseUrl, model, price }: { baseUrl: string; model: string; price?: Price },
): Promise<Usage> {
  const input = positive(reported.input) ?? 0
  const cached = Math.min(positive(reported.cached) ?? 0, input)
  const usage = { input, cached, output: positive(reported.output) ?? 0 }
  // No request is empty, so a count of zero means that the server did not count.
  if (input === 0) return usage
  const cost = price
    ? ((input - cached) * price.input + cached * (price.cachedInput ?? price.input) + usage.output * price.output) / 1e6
    : (reported.cost ?? (await catalogueCost(baseUrl, model, usage)))
  return cost === undefined ? usage : { ...usage, cost }
}
