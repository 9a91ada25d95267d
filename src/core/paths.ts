import { homedir } from 'node:os'
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path'
import type { Location } from '../protocol/steps'
import type { Workspace } from './workspace'

type Roots = Workspace['roots']

export const expandHome = (path: string): string => (/^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path)

export const resolvePath = (roots: Roots, path: string): string => resolve(roots[0], expandHome(path))

export const slashed = (path: string): string => path.replaceAll(sep, '/')

/** A folder counts as inside itself. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path)
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** The shortest form that `resolvePath` turns back into this path. */
export function shortPath(roots: Roots, path: string): string {
  return slashed(isInside(roots[0], path) ? relative(roots[0], path) || '.' : path)
}

export function locate(roots: Roots, path: string, line?: number): Location {
  const root = roots.find((folder) => isInside(folder, path))
  const named = root && roots.length > 1
  return { path, label: named ? slashed(join(basename(root), relative(root, path))) : shortPath(roots, path), line }
}
