import type { Feature } from '../../core/feature'
import type { SessionStore } from '../../node/session-store'

export function historyFeature(_store: SessionStore): Feature {
  return {}
}
