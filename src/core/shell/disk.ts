/** Looks at names on the disk where commands run, as the shell and its programs would. No file is opened. */
import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve } from 'node:path'
import type { Work } from './pacing'

/** Past this, asking the user is quicker. */
const MAX_ENTRIES = 100_000

export interface Entry {
  name: string
  path: string
  kind: 'file' | 'folder' | 'link'
  /** 1 for what is directly in the folder where the walk began. */
  depth: number
}

/** Where a program that runs in `cwd` finds the path. Git Bash writes `C:\` as `/c/`. */
export function within(cwd: string, path: string): string {
  const native = process.platform === 'win32' ? path.replace(/^\/([a-z])(\/|$)/i, '$1:/') : path
  return isAbsolute(native) ? native : `${cwd}/${native}`
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false
  } catch {
    return false
  }
}

/** What does not exist is taken as it is written. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path)
  } catch {
    return resolve(path)
  }
}

/** Empty for what cannot be listed, since a command could not list it either. */
export function list(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch {
    return []
  }
}

/** Visits what is under a folder, entering those for which `visit` is true. False if there was too much. */
export function* walk(folder: string, visit: (entry: Entry) => boolean): Work<boolean> {
  const queue = [{ path: folder, depth: 0 }]
  let seen = 0
  for (const parent of queue) {
    for (const found of list(parent.path)) {
      if (++seen > MAX_ENTRIES) return false
      if (seen % 100 === 0) yield
      const kind = found.isSymbolicLink() ? 'link' : found.isDirectory() ? 'folder' : 'file'
      const entry: Entry = { name: found.name, path: `${parent.path}/${found.name}`, kind, depth: parent.depth + 1 }
      if (visit(entry) && kind !== 'file') queue.push(entry)
    }
    yield
  }
  return true
}

/** The repository that git would find. A bare one is made of ordinary files, which anyone may have written. */
export function findRepository(folder: string): { top: string; bare: boolean } | undefined {
  if (existsSync(join(folder, '.git'))) return { top: folder, bare: false }
  const has = (name: string): boolean => existsSync(join(folder, name))
  if (has('HEAD') && (has('refs') || has('commondir'))) return { top: folder, bare: true }
  return dirname(folder) === folder ? undefined : findRepository(dirname(folder))
}
