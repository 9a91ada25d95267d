/** The figures behind the context meter, worded once for every front end. */
import type { Meter } from './chat'
import type { ContextParts } from './entries'

export interface Figure {
  name: string
  value: string
  /** A share of the figure above it. */
  isPart?: boolean
}

const PART_NAMES: Record<keyof ContextParts, string> = {
  instructions: 'Instructions',
  tools: 'Tool definitions',
  messages: 'Messages',
  results: 'Tool results',
}

const tokens = (amount: number): string => `${Math.round(amount).toLocaleString('en')} tokens`

export const dollars = (amount: number): string => (amount > 0 && amount < 0.01 ? '<$0.01' : `$${amount.toFixed(2)}`)

export const percent = (fraction: number): string => `${Math.round(fraction * 100)}%`

/** A price that is not known is never shown as free. */
export function costText({ cost, unpriced }: Meter): string {
  if (!unpriced) return dollars(cost)
  return cost > 0 ? `${dollars(cost)} + unknown` : 'unknown'
}

export function meterFigures(meter: Meter): Figure[] {
  const { context, contextWindow, estimated, parts, input, cached, output } = meter
  const sizes = Object.entries(parts ?? {}) as [keyof ContextParts, number][]
  // The parts are estimates, so they are scaled to add up to the provider's count.
  const scale = context / sizes.reduce((sum, [, size]) => sum + size, 0)
  return [
    { name: estimated ? 'Context (estimated)' : 'Context', value: tokens(context) },
    ...sizes.map(([part, size]) => ({ name: PART_NAMES[part], value: `~${tokens(size * scale)}`, isPart: true })),
    { name: 'Context window', value: contextWindow ? tokens(contextWindow) : 'unknown' },
    { name: 'Total input', value: tokens(input) },
    { name: 'Total output', value: tokens(output) },
    { name: 'Cache hit rate', value: percent(input > 0 ? cached / input : 0) },
    { name: 'Cost (estimated)', value: costText(meter) },
  ]
}
