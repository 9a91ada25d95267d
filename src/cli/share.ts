import type { Config } from '../node/config'
import type { Flags } from './options'

export async function exportCommand(_args: string[], _config: Config, _flags: Flags): Promise<number> {
  return 1
}

/** `args` are all that follow `share-server`, whose options are its own. */
export async function shareServerCommand(_args: string[]): Promise<number> {
  return 1
}
