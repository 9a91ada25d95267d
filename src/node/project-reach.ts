/** Which files come with a project, and so must not pass for the user's own. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isInside } from '../core/paths'
import { realPath } from './real-path'

/** The outermost, since it supplies those within it. One that holds the home folder is for dotfiles, and no project. */
export function repositoryAround(folder: string, userHome: string): string | undefined {
  if (isInside(folder, userHome) || dirname(folder) === folder) return undefined
  return repositoryAround(dirname(folder), userHome) ?? (existsSync(join(folder, '.git')) ? folder : undefined)
}

/** A link that starts in the project is the project's to change, wherever it leads today. */
export const isInReach = (project: string, path: string): boolean =>
  isInside(project, path) ||
  isInside(project, realPath(path)) ||
  (dirname(path) !== path && isInReach(project, dirname(path)))

export const HOME_IN_PROJECT =
  'it is inside the project, whose files would then pass for your own settings. Name one outside.'
