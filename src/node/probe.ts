import type { Probe } from '../core/policy/host'
import { hasCode } from '../core/text'
import { readGit } from './git'

/** Past this, asking the user is quicker. */
const PATIENCE_MS = 5000

export const diskProbe: Probe = {
  async git(cwd, args): ReturnType<Probe['git']> {
    try {
      return (await readGit(cwd, args, AbortSignal.timeout(PATIENCE_MS))).split(/[\0\n]/).filter(Boolean)
    } catch (error) {
      return hasCode(error, '128', '129') ? 'refused' : 'failed'
    }
  },
}
