/** A worktree's folder, its registration with git and what Tiller notes about it. Each step can be repeated after a crash. */
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import type { Checkout, Project } from './checkout'
import type { Edit } from './trees'

export interface Refs {
  branch: string
  /** The user's state when the task began or last caught up, as a child of their HEAD at the time. */
  start: string
  /** What the task's unmerged work is measured from. */
  base: string
  /** While a merge is under way: the files as they will be, as a child of the files as they were. */
  merging: string
  /** The user's files before the last merge. */
  beforeMerge: string
  /** The worktree when it was removed. */
  last: string
}

export interface Site extends Project {
  own: Checkout
  refs: Refs
}

interface Notes {
  version: 1
  remarks: string[]
  isSetUp: boolean
  /** What the set-up changed. */
  leavings: Edit[]
  /** What git ignored once the set-up had run. */
  ignored?: string[]
  /** The tree from before a set-up whose changes are not yet recorded. */
  beforeSetUp?: string
  /** A commit whose files may be only partly written. */
  checkingOut?: string
}

const NOTES = 'tiller.json'

export function refsOf(slug: string): Refs {
  const own = (name: string): string => `refs/tiller/${slug}/${name}`
  return {
    branch: `refs/heads/tiller/${slug}`,
    start: own('start'),
    base: own('base'),
    merging: own('merging'),
    beforeMerge: own('before-merge'),
    last: own('last'),
  }
}

export function readNotes(own: Checkout): Notes {
  const file = join(own.place.admin, NOTES)
  if (!existsSync(file)) return { version: 1, remarks: [], isSetUp: false, leavings: [] }
  const notes = JSON.parse(readFileSync(file, 'utf8')) as Notes
  if (notes.version !== 1) throw new Error(`The worktree ${own.place.top} was made by a newer Tiller.`)
  return notes
}

export function note(own: Checkout, change: Partial<Notes>): void {
  replaceFile(join(own.place.admin, NOTES), JSON.stringify({ ...readNotes(own), ...change }))
}

function replaceFile(file: string, text: string): void {
  writeFileSync(`${file}.new`, text)
  renameSync(`${file}.new`, file)
}

/** Where a worktree is built and taken apart, so that the folder at its real place is always whole. */
const spareOf = (path: string): string => join(dirname(path), '.spare', basename(path))
const erase = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 })

/** Asks the repository rather than the worktrees, whose `.git` files a task may have changed. */
function registered(user: Checkout): { admin: string; top: string }[] {
  const folder = join(user.place.common, 'worktrees')
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name))
    .filter((admin) => existsSync(join(admin, 'gitdir')))
    .map((admin) => ({ admin, top: dirname(resolve(admin, readFileSync(join(admin, 'gitdir'), 'utf8').trim())) }))
}

const findAdmin = (user: Checkout, path: string): string | undefined =>
  registered(user).find(({ top }) => top === path)?.admin

/** Makes whichever of the registration, the folder and the link between them is missing. No existing file is touched. */
export async function attach(user: Checkout, path: string, branch: string, signal?: AbortSignal): Promise<Checkout> {
  const admin = findAdmin(user, path) ?? (await user.exclusively(() => register(user, path, branch)))
  const own = user.with({ top: path, admin })
  const folder = lstatSync(path, { throwIfNoEntry: false })
  if (!folder) await fill(own, signal)
  else if (!folder.isDirectory()) throw new Error(`${path} is no longer a worktree's folder.`)
  await link(own)
  return own
}

async function register(user: Checkout, path: string, branch: string): Promise<string> {
  // Two projects in one repository have folders of their own, but would share the branch and the refs.
  const namesake = registered(user).find(
    ({ admin, top }) => basename(top) === basename(path) && existsSync(join(admin, NOTES)),
  )
  if (namesake) throw new Error(`${branch} is in use by the worktree ${namesake.top}.`)
  const spare = spareOf(path)
  const unfinished = findAdmin(user, spare)
  if (unfinished) await erase(unfinished)
  await erase(spare)
  await user.run(['worktree', 'add', '--quiet', '--no-checkout', spare, branch])
  const admin = findAdmin(user, spare)
  if (!admin) throw new Error(`Git did not register the worktree ${path}.`)
  if (existsSync(path)) await user.with({ top: spare, admin }).run(['read-tree', 'HEAD'])
  replaceFile(join(admin, 'gitdir'), `${forGit(join(path, '.git'))}\n`)
  await erase(spare)
  return admin
}

async function fill(own: Checkout, signal?: AbortSignal): Promise<void> {
  const { top, admin } = own.place
  const spare = spareOf(top)
  await Promise.all([spare, join(admin, 'index'), join(admin, 'index.lock')].map(erase))
  await mkdir(spare, { recursive: true })
  await own.with({ top: spare }).run(['read-tree', '--reset', '-u', 'HEAD'], { signal })
  note(own, { isSetUp: false, beforeSetUp: undefined })
  await rename(spare, top)
}

async function link({ place }: Checkout): Promise<void> {
  const file = join(place.top, '.git')
  const text = `gitdir: ${forGit(place.admin)}\n`
  const found = lstatSync(file, { throwIfNoEntry: false })
  if (found?.isDirectory())
    throw new Error(`${file} has become a repository of its own. Move it away to go on with this worktree.`)
  if (found?.isFile() && readFileSync(file, 'utf8') === text) return
  await rm(file, { force: true })
  writeFileSync(file, text)
}

const forGit = (path: string): string => (process.platform === 'win32' ? path.replaceAll('\\', '/') : path)

/** Deletes the folder and its registration. A link is deleted as a link. */
export async function detach(own: Checkout): Promise<void> {
  const spare = spareOf(own.place.top)
  await erase(spare)
  await mkdir(dirname(spare), { recursive: true })
  await rename(own.place.top, spare)
  await own.exclusively(() => erase(own.place.admin))
  await erase(spare)
}
