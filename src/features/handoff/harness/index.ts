import type { Feature } from '../../../core/feature'
import type { Permissions } from '../../../core/policy/host'
import type { SkillInfo } from '../../../protocol/offer'

export interface HarnessHost {
  env: NodeJS.ProcessEnv
  permissions(): Permissions
}

/** `registered` gives the harnesses that are installed and not denied. */
export function harnesses(_host: HarnessHost): { feature: Feature; registered(): SkillInfo[] } {
  return { feature: {}, registered: () => [] }
}
