/** Where `glob` and `grep` look. */
import { relative, sep } from 'node:path'
import { isInside, resolvePath, slashed } from '../core/paths'
import type { Workspace } from '../core/workspace'

export function searchScope({ roots }: Workspace, path: string | undefined): readonly string[] {
  return path ? [resolvePath(roots, path)] : roots
}

export async function requireScope(workspace: Workspace, scope: readonly string[]): Promise<void> {
  for (const path of scope) if (!(await workspace.stat(path))) throw new Error(`${path} does not exist.`)
}

/**
 * A pattern without a slash matches at any depth. One with a slash may start from the scope or from the project.
 * ripgrep's own globs are not used, because they bring ignored files back.
 */
export async function globMatcher(
  { roots }: Workspace,
  scope: readonly string[],
  pattern: string,
): Promise<(path: string) => boolean> {
  const { default: picomatch } = await import('picomatch')
  const isNegated = /^!(?!\()/.test(pattern)
  const glob = slashed(pattern.slice(Number(isNegated)))
    .replace(/^\.\//, '')
    .replace(/\/$/, '/**')
    // As in a shell, plain parentheses are part of a name, such as a route group's.
    .replace(/(?<![?*+@!])\(([^()|]*)\)/g, '\\($1\\)')
  const matches = picomatch(glob, { dot: true, basename: !glob.includes('/') })
  const bases = glob.includes('/') ? [...new Set([...scope, roots[0]])] : []
  const isUnder = (path: string): boolean =>
    bases.some((base) => {
      // Nearly every path starts with its base, and `relative` would take most of a large listing's time.
      if (path.startsWith(base + sep)) return matches(slashed(path.slice(base.length + 1)))
      return isInside(base, path) && matches(slashed(relative(base, path)))
    })
  return (path) => (matches(slashed(path)) || isUnder(path)) !== isNegated
}
