import type { Feature } from '../../../core/feature'
import type { Workspace } from '../../../core/workspace'

export function stuckFeature(_workspace: Workspace): Feature {
  return {}
}
