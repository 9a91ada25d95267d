import { accessSync, constants, mkdirSync, readFileSync, type Stats, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { hasCode } from '../core/text'
import type { FileStat, Shell, Workspace } from '../core/workspace'
import { realPath } from './real-path'
import { ripgrep } from './ripgrep'
import { writeWhole } from './write-whole'

/** Files straight from the disk. The calls are synchronous, which for source files is several times quicker. */
export function diskWorkspace(roots: Workspace['roots'], shell: Shell): Workspace {
  const resolveLinks = async (path: string): Promise<string> => realPath(path)
  return {
    roots,
    shell,
    realPath: resolveLinks,
    ...ripgrep(async () => (await import('@vscode/ripgrep')).rgPath, resolveLinks),

    async stat(path): Promise<FileStat | undefined> {
      const stats = statIfThere(path)
      return stats && { kind: stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other', size: stats.size }
    },

    readBytes: async (path) => readFileSync(path),

    async writeBytes(path, bytes): Promise<void> {
      const target = realPath(path)
      const stats = statIfThere(target)
      if (stats) accessSync(target, constants.W_OK)
      else mkdirSync(dirname(target), { recursive: true })
      // Replacing the file whole survives a crash or a full disk, but would cut a hard link.
      if (stats && stats.nlink > 1) writeInPlace(target, bytes)
      else writeWhole(target, bytes, stats)
    },
  }
}

function writeInPlace(path: string, bytes: Uint8Array): void {
  const before = readFileSync(path)
  try {
    writeFileSync(path, bytes)
  } catch (error) {
    // On a full disk, what it held fits the room that it had.
    writeFileSync(path, before)
    throw error
  }
}

function statIfThere(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return undefined
    throw error
  }
}
