import type { Permissions } from '../../../core/policy/host'

export interface HarnessHost {
  /** The user's environment, without Tiller's keys. */
  env: NodeJS.ProcessEnv
  permissions(): Permissions
  /** Resolves once all that commands have changed so far is in the log. */
  changesRecorded(): Promise<void>
}
