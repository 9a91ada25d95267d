import type { Workspace } from '../../core/workspace'
import type { Peer } from '../peer'
import { clientFiles } from './files'
import { clientShell, type TerminalHost } from './terminal'

/** The disk, with as much of the client's as it offers. The two are taken to be on one machine. */
export function clientWorkspace(disk: Workspace, peer: Peer, host: TerminalHost): Workspace {
  const { fs, terminal } = peer.capabilities
  return {
    ...disk,
    // Writing to a buffer that cannot be read could overwrite what the user has typed.
    ...(fs?.readTextFile ? clientFiles(disk, peer) : {}),
    shell: terminal ? clientShell(disk.shell, peer, host) : disk.shell,
  }
}
