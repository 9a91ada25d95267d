/** Finds a folder's repository without starting git, since it is needed before the first request. */
import { existsSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { isInside } from '../core/paths'
import { realPath } from './real-path'

/**
 * The same for every worktree and subfolder of a repository, and otherwise the folder's real path. A repository
 * that holds the home folder is one for dotfiles, and what lies beneath it has nothing in common.
 */
export function repositoryRoot(folder: string, userHome: string): string {
  const [real, home] = [realPath(folder), realPath(userHome)]
  for (let top = real; !isInside(top, home) && dirname(top) !== top; top = dirname(top))
    if (existsSync(join(top, '.git'))) return mainWorktree(top) ?? top
  return real
}

/** Gives nothing unless `top` is a linked worktree. */
function mainWorktree(top: string): string | undefined {
  const link = join(top, '.git')
  const own = follow(link)
  const common = own && follow(join(own, 'commondir'))
  // Anyone can write a `.git` file, so the repository must point back.
  if (!own || !common || follow(join(own, 'gitdir')) !== link || !isInside(common, own)) return undefined
  return basename(common) === '.git' ? dirname(common) : common
}

/** Where one of git's files that hold a path leads. */
function follow(file: string): string | undefined {
  if (!existsSync(file) || !statSync(file).isFile()) return undefined
  return realPath(
    resolve(
      dirname(file),
      readFileSync(file, 'utf8')
        .replace(/^gitdir:/, '')
        .trim(),
    ),
  )
}
