import type { Config } from '../node/config'
import type { Flags } from './options'

export async function loginCommand(
  _verb: 'login' | 'logout',
  _args: string[],
  _config: Config,
  _flags: Flags,
): Promise<number> {
  return 1
}
