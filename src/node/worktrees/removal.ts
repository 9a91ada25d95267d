import { existsSync, readdirSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import { isInside } from '../../core/paths'
import { plural } from '../../core/text'
import { readGit } from '../git'
import { realPath } from '../real-path'
import { log } from './history'
import { detach, readNotes, type Site } from './site'
import { byPath, diff, SUBMODULE, snapshotCommit, withNewMarkers } from './trees'
import { ignoredIn, type Work } from './work'

/** What tools make again whenever they run. Any other ignored file may be the very result of the task. */
const REMADE =
  /(^|\/)(node_modules|__pycache__|\.?venv|target|dist|build|obj|coverage|\.(next|nuxt|turbo|gradle|tox|DS_Store|coverage)|\.[\w-]*cache|[^/]+\.(egg-info|pyc|tsbuildinfo|o|class))(\/|$)/

/** What removing the worktree would lose, if anything. */
export async function reasonToKeep({ own, refs }: Site, work: Work, written: string[]): Promise<string | undefined> {
  const { top, emptyTree } = own.place
  const changes = await diff(own, work.base, work.tree)
  const marked = changes.length ? await withNewMarkers(own, work.base, work.tree) : []
  if (marked.length) return `It cannot be merged until the conflict markers in ${marked.join(', ')} are resolved.`
  if (changes.length) return `It has unmerged changes in ${plural(changes.length, 'file')}.`
  const elsewhere = await log(own, '--ignore-missing', refs.branch, '--not', 'HEAD', refs.base, refs.start)
  if (elsewhere.some((commit) => !commit.isSnapshot)) return 'Its branch has unmerged commits that are not checked out.'

  const tracked = byPath(await diff(own, emptyTree, work.tree))
  const ignored = written
    .map(realPath)
    .filter((file) => isInside(top, file) && existsSync(file))
    .map((file) => relative(top, file).replaceAll(sep, '/'))
    .filter((path) => !tracked.has(path))
  const { ignored: fromSetUp = [] } = readNotes(own)
  const made = (await ignoredIn(own)).filter((path) => !fromSetUp.includes(path) && !REMADE.test(path))
  const unmerged = [...work.leftOut, ...[...new Set([...ignored, ...made])].map((path) => `${path} (ignored)`)]
  for (const { path, after } of tracked.values())
    if (after?.startsWith(SUBMODULE) && (await hasWork(join(top, path)))) unmerged.push(`${path} (a submodule)`)
  return unmerged.length ? `It has files that git does not merge: ${unmerged.join(', ')}.` : undefined
}

async function hasWork(submodule: string): Promise<boolean> {
  if (existsSync(join(submodule, '.git'))) return (await readGit(submodule, ['status', '--porcelain'])) !== ''
  return existsSync(submodule) && readdirSync(submodule).length > 0
}

/** Removes the worktree and its branch, after leaving a ref to its files and to every commit that it has been at. */
export async function dismantle({ user, own, refs }: Site, work: Work, branch: string): Promise<void> {
  const known = ['--no-walk', '--ignore-missing', refs.branch, refs.last]
  const visited = await own.run(['rev-list', '--walk-reflogs', '--max-count=200', '--ignore-missing', 'HEAD', '--'])
  const others = `${await own.run(['rev-list', ...known, '--'])}\n${visited}`.split('\n')
  const last = await snapshotCommit(own, work.tree, [work.head, ...others], 'The worktree when it was removed')
  await user.updateRefs('remove', [`update ${refs.last} ${last}`])
  await detach(own)
  await user.exclusively(async () => {
    if (await user.find(refs.branch)) await user.run(['branch', '--delete', '--force', branch])
    await user.updateRefs(
      'remove',
      [refs.base, refs.start, refs.merging].map((ref) => `delete ${ref}`),
    )
  })
}
