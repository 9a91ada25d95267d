/** Records a working tree in git's object store, by way of a copy of its index. */
import { existsSync, lstatSync } from 'node:fs'
import { copyFile, stat, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import { formatSize } from '../../core/text'
import { type Checkout, nulSeparated } from './checkout'
import { snapshotCommit, withScratchIndex } from './trees'

const LARGEST_UNTRACKED = 20e6

export interface Capture {
  /** Missing before the first commit. */
  head?: string
  tree: string
  /** Each is a path, with the reason in brackets. */
  leftOut: string[]
}

export interface Snapshot extends Capture {
  /** The captured tree, as a child of `head`. */
  start: string
  /** `head` itself if nothing is uncommitted, and otherwise `start`. */
  base: string
}

/** Everything that is staged, changed or untracked, and not ignored. */
export function capture(git: Checkout): Promise<Capture> {
  return withScratchIndex(git, async (scratch, copy) => {
    await copyIndex(join(git.place.admin, 'index'), copy)
    const others = scratch.list(['ls-files', '-z', '--others', '--exclude-standard'])
    const [head, untracked] = await Promise.all([git.find('HEAD'), others])
    const skipped = untracked.flatMap((path) => {
      const reason = reasonToSkip(git.place.top, path)
      return reason ? { path, reason } : []
    })
    const input = nulSeparated(['.', ...skipped.map(({ path }) => `:(exclude,literal)${path.replace(/\/$/, '')}`)])
    const add = ['add', '--all', '--sparse', '--pathspec-from-file=-', '--pathspec-file-nul']
    await scratch.run(add, { input, config: ['core.splitIndex=false'] })
    const leftOut = skipped.map(({ path, reason }) => `${path} (${reason})`)
    return { head, tree: await scratch.run(['write-tree']), leftOut }
  })
}

async function copyIndex(index: string, copy: string): Promise<void> {
  if (!existsSync(index)) return
  // Git rereads the files that are as new as the index, so a copy that looked newer would hide an edit.
  const { mtimeMs } = await stat(index)
  await copyFile(index, copy)
  await utimes(copy, new Date(), Math.floor(mtimeMs / 1000))
}

function reasonToSkip(top: string, path: string): string | undefined {
  if (path.endsWith('/')) return 'a repository of its own'
  const size = lstatSync(join(top, path), { throwIfNoEntry: false })?.size ?? 0
  return size > LARGEST_UNTRACKED ? `untracked, and ${formatSize(size)}` : undefined
}

/** Waits for any merge, so that it never holds half of one. */
export function snapshot(user: Checkout): Promise<Snapshot> {
  return user.exclusively(async () => {
    const { head, tree, leftOut } = await capture(user)
    const [start, committed] = await Promise.all([
      snapshotCommit(user, tree, [head], 'Uncommitted work at the start of the task'),
      head && user.find(`${head}^{tree}`),
    ])
    return { head, tree, leftOut, start, base: head && committed === tree ? head : start }
  })
}

/** Shares a result among callers who asked before the work on it began, since for them it cannot be stale. */
export function sharing<T>(): (key: string, askedAt: number, work: () => Promise<T>) => Promise<T> {
  const latest = new Map<string, { begunAt: number; result: Promise<T> }>()
  return (key, askedAt, work) => {
    const known = latest.get(key)
    if (known && known.begunAt > askedAt) return known.result
    const begunAt = performance.now()
    const result = work()
    latest.set(key, { begunAt, result })
    return result
  }
}
