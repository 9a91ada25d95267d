import type { Feature } from '../../core/feature'
import type { Settings } from '../../core/settings'
import type { Web } from '../../core/web'

export function web(_host: { settings(): Settings; env: NodeJS.ProcessEnv }): Web & { feature: Feature } {
  const missing = (): never => {
    throw new Error('No search back end is set.')
  }
  return { feature: {}, requireSearch: missing, search: missing, fetchPage: missing }
}
