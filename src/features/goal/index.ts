import type { Feature } from '../../core/feature'

export function goalFeature(_maxRounds: () => number | undefined): Feature {
  return {}
}
