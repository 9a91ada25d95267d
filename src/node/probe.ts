import { readdirSync } from 'node:fs'
import type { FolderEntry, Probe } from '../core/policy/host'
import { readGit } from './git'

export const diskProbe: Probe = {
  git: readGit,

  list(folder): FolderEntry[] {
    try {
      return readdirSync(folder, { withFileTypes: true }).map((entry) => ({
        name: entry.name,
        kind: entry.isSymbolicLink() ? 'link' : entry.isDirectory() ? 'folder' : 'file',
      }))
    } catch {
      // What Tiller cannot list, a command that it starts cannot list either.
      return []
    }
  },
}
