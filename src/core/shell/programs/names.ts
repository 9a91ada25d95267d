/** The names that a program which lists files may print, so that whatever gets them can be judged on them. */
import { posix } from 'node:path'
import { type Entry, isFolder, walk, within } from '../disk'
import { wildcard } from '../expansion'
import { resultOf, type Work } from '../pacing'
import { type Arg, type Descent, type Stream, texts } from '../parts'
import type { Call } from './program'

export const MAX_NAMES = 5000

/** For `git ls-files`. Pathspecs with magic, or that leave the folder, are not followed. */
export function trackedNames(cwd: string, pathspecs: Arg[]): Stream | undefined {
  const specs = texts(pathspecs).map((text) => posix.normalize(text).replace(/(?<=.)\/$/, ''))
  if (specs.some((spec) => /^[:/]|^\.\.|[[\\]/.test(spec))) return undefined
  const patterns = specs.flatMap((spec) => (spec === '.' ? '*' : [spec, `${spec}/*`])).map((spec) => wildcard(spec))
  const skips = ({ kind, path }: Entry): boolean =>
    kind !== 'folder' && specs.length > 0 && !patterns.some((pattern) => pattern.test(path.slice(cwd.length + 1)))
  return { lines: () => resultOf(['ls-files', cwd, specs], filesIn(cwd, '', skips)), approximate: true }
}

/** For `rg -l` and its like: every file that would be searched. */
export function searchedNames({ name, args, cwd }: Call, paths: Arg[], descent: Descent): Stream | undefined {
  if (descent.followsLinks || args.some(({ opaque }) => opaque)) return undefined
  const skips = (entry: Entry): boolean => entry.kind === 'link' || descent.skips?.(entry) === true
  function* search(): Work<string[] | undefined> {
    const names: string[] = []
    for (const start of paths.length > 0 ? texts(paths) : ['']) {
      const folder = within(cwd, start)
      const found = isFolder(folder) ? yield* filesIn(folder, start.replace(/[^/]$/, '$&/'), skips) : [start]
      if (!found || names.length + found.length > MAX_NAMES) return undefined
      names.push(...found)
    }
    return names
  }
  return { lines: () => resultOf([name, cwd, texts(args)], search()), approximate: true }
}

/** More than would be listed, since ignore files are not read. */
function* filesIn(folder: string, prefix: string, skips: (entry: Entry) => boolean): Work<string[] | undefined> {
  const names: string[] = []
  const complete = yield* walk(folder, (entry) => {
    const { name, path, kind } = entry
    if (skips(entry)) return false
    if (kind !== 'folder') names.push(prefix + path.slice(folder.length + 1))
    return kind === 'folder' && name !== '.git' && name !== 'node_modules'
  })
  return complete ? names : undefined
}
