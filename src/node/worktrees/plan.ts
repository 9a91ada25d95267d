/** Works out what a merge would do to the user's files, and which of that may be committed. It changes nothing. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Checkout } from './checkout'
import type { Site } from './site'
import { type Capture, capture } from './snapshot'
import { byPath, combine, diff, type Edit, foldersOf, overlay, parseEdits, pathsOf, reversed, SUBMODULE } from './trees'
import type { Work } from './work'

export interface UserState extends Capture {
  staged: Edit[]
}

export interface Plan {
  /** The trees of the user's files without the task's work, and with it. */
  before: string
  after: string
  /** What is still to be written, which after an interrupted merge is less than the two lists below. */
  writes: Edit[]
  committed: Edit[]
  uncommitted: Edit[]
}

export const REBASES = { 'rebase-merge': 'rebase', 'rebase-apply': 'rebase' }
const OPERATIONS = { ...REBASES, MERGE_HEAD: 'merge', CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' }

export function requireIdle({ place }: Checkout, operations: Record<string, string>): void {
  for (const [file, name] of Object.entries(operations))
    if (existsSync(join(place.admin, file)))
      throw new Error(`A ${name} is in progress in ${place.top}. Finish or abort it, then merge again.`)
}

export async function readUser(user: Checkout): Promise<UserState> {
  requireIdle(user, OPERATIONS)
  const now = await capture(user)
  const fields = await user.list(['diff-index', '--cached', '-z', now.head ?? user.place.emptyTree])
  if (fields.some((field, at) => at % 2 === 0 && field.endsWith('U')))
    throw new Error(`There are unresolved conflicts in ${user.place.top}. Resolve them, then merge again.`)
  return { ...now, staged: parseEdits(fields) }
}

export async function planMerge(site: Site, work: Work, now: UserState): Promise<Plan | { conflicts: string[] }> {
  const { user } = site
  const head = now.head ?? user.place.emptyTree
  const [unstaged, interrupted] = await Promise.all([diff(user, head, now.tree), interruptedEdits(site)])
  // What an interrupted merge wrote is not the user's work, so the plan starts from the files without it.
  const isOwn = ({ path, after }: Edit): boolean => interrupted.has(path) && interrupted.get(path)?.after === after
  const written = unstaged.filter(isOwn).flatMap(({ path }) => interrupted.get(path) ?? [])
  const before = await overlay(user, now.tree, written.map(reversed))

  const { tree: after, conflicts } = await combine(user, work.base, before, work.tree)
  if (conflicts.length) return { conflicts }
  const edits = await diff(user, before, after)
  edits.forEach(requireMergeable)

  const dirty = [
    ...(written.length ? await diff(user, head, before) : unstaged),
    ...now.staged.filter((edit) => !isOwn(edit)),
    ...(await uncommittedSinceStart(site, head)),
  ]
  const isHeld = overlapping([...pathsOf(dirty), ...(await derivedFiles(user, work, new Set(pathsOf(dirty))))])
  return {
    before,
    after,
    writes: written.length ? await diff(user, now.tree, after) : edits,
    committed: edits.filter(({ path }) => !isHeld(path)),
    uncommitted: edits.filter(({ path }) => isHeld(path)),
  }
}

async function interruptedEdits({ user, refs }: Site): Promise<Map<string, Edit>> {
  const merging = await user.find(refs.merging)
  return byPath(merging ? await diff(user, `${merging}^`, merging) : [])
}

function requireMergeable({ path, before, after }: Edit): void {
  if (path.includes('\ufffd')) throw new Error(`The name ${path} is not UTF-8. Rename the file, then merge again.`)
  if ([before, after].some((entry) => entry?.startsWith(SUBMODULE)))
    throw new Error(`The task changed the submodule ${path}, which has to be merged by hand.`)
}

/** The user's changes in the snapshot, in files that no commit has touched since. */
async function uncommittedSinceStart({ user, refs }: Site, head: string): Promise<Edit[]> {
  const then = (await user.find(`${refs.start}^`)) ?? user.place.emptyTree
  const [dirty, committed] = await Promise.all([diff(user, then, refs.start), diff(user, then, head).then(byPath)])
  return dirty.filter(({ path }) => !committed.has(path))
}

/** The task's files that are renames or copies of dirty ones, and so carry the user's work under another name. */
async function derivedFiles(git: Checkout, work: Work, dirty: Set<string>): Promise<string[]> {
  const added = dirty.size ? await diff(git, work.base, work.tree, '--diff-filter=AM') : []
  if (!added.length) return []
  const { emptyTree } = git.place
  const sources = (await diff(git, emptyTree, work.base)).filter(({ path }) => dirty.has(path))
  // Git takes a file for a copy only if it is new, so each is compared with the sources alone.
  const trees = await Promise.all([sources, added].map((edits) => overlay(git, emptyTree, edits)))
  const similar = ['--find-copies', '-l0', '--no-rename-empty', '--diff-filter=CR']
  return git.list(['diff-tree', '-r', '-z', '--name-only', ...similar, ...trees])
}

/** Tells whether a path is one of these, or is a file where one of them needs a folder, or the other way round. */
function overlapping(paths: string[]): (path: string) => boolean {
  const [files, folders] = [new Set(paths), new Set(paths.flatMap(foldersOf))]
  return (path) => files.has(path) || folders.has(path) || foldersOf(path).some((folder) => files.has(folder))
}
