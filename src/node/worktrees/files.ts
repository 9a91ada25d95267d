/**
 * Writes a merge into the user's files. Git would overwrite ignored files, and leaves a file empty if it is killed. So
 * git writes elsewhere, and each file is then renamed into place, straight after a last look at the one it replaces.
 */
import {
  chmodSync,
  cpSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
} from 'node:fs'
import { rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { hasCode } from '../../core/text'
import { type Checkout, nulSeparated } from './checkout'
import type { Plan } from './plan'
import { type Edit, foldersOf, pathsOf, reversed, stage, withScratchIndex } from './trees'

const EXACT_COPY = { verbatimSymlinks: true, preserveTimestamps: true }

/** Runs `finish` once the files are written. If either fails, the files are put back. */
export async function writeFiles(user: Checkout, plan: Plan, finish: () => Promise<void>): Promise<void> {
  const { top, common } = user.place
  const staging = join(common, 'tiller', 'staging')
  const clear = (): Promise<void> => rm(staging, { recursive: true, force: true })
  const undo: (() => void)[] = []
  await clear()
  try {
    const seen = new Map(plan.writes.map(({ path, before }) => [path, before ? stamp(join(top, path)) : undefined]))
    const edits = await outstanding(user, plan.writes)
    const arriving = edits.filter(({ after }) => after)
    await checkOut(user, plan.after, pathsOf(arriving), join(staging, 'new'))
    for (const edit of [...edits.filter(({ after }) => !after), ...arriving])
      undo.unshift(swap(top, staging, edit, seen.get(edit.path)))
    await finish()
  } catch (error) {
    for (const step of undo) step()
    throw error
  } finally {
    await clear()
  }
}

function look(file: string): Stats | undefined {
  try {
    return lstatSync(file)
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined
    throw error
  }
}

/** Changes with every save. Missing where there is no file. */
function stamp(file: string): string | undefined {
  const found = look(file)
  return found && !found.isDirectory() ? [found.ino, found.size, found.mtimeMs, found.ctimeMs].join() : undefined
}

/** Leaves out new files that are there already, and refuses if anything that git does not track would be lost. */
async function outstanding(user: Checkout, edits: Edit[]): Promise<Edit[]> {
  const { top } = user.place
  // In lower case, since a rename may change nothing else. `swap` catches what this lets through.
  const leaving = new Set(edits.filter(({ after }) => !after).map(({ path }) => join(top, path).toLowerCase()))
  const stays = (file: string): boolean => stamp(file) !== undefined && !leaving.has(file.toLowerCase())
  const added = edits.filter(({ before }) => !before)
  const present = new Set(added.filter(({ path }) => stays(join(top, path))))
  const blocked = added.filter(({ path }) => {
    const obstacle = foldersOf(path).find((folder) => stamp(join(top, folder)))
    return obstacle ? stays(join(top, obstacle)) : contentsOf(join(top, path)).some(stays)
  })
  const expected = [...edits.filter(({ before }) => before).map(reversed), ...present]
  const inTheWay = [...pathsOf(blocked), ...(await unlike(user, expected))]
  if (inTheWay.length)
    throw new Error(
      `Nothing was merged, since it would overwrite what git ignores, or what has only just been saved: ${inTheWay.slice(0, 10).join(', ')}.`,
    )
  return edits.filter((edit) => !present.has(edit))
}

/** Everything beneath a folder, each folder after its contents. No link is followed. */
function contentsOf(folder: string): string[] {
  if (!look(folder)?.isDirectory()) return []
  return readdirSync(folder).flatMap((name) => [...contentsOf(join(folder, name)), join(folder, name)])
}

/** The files that are not as the edits leave them. A new index has no `assume-unchanged` to hide one. */
function unlike(user: Checkout, edits: Edit[]): Promise<string[]> {
  return withScratchIndex(user, async (scratch) => {
    await stage(scratch, edits)
    await scratch.run(['update-index', '-q', '--refresh'], { mayFail: true })
    return scratch.list(['diff-files', '-z', '--name-only'])
  })
}

/** Writes files as a checkout would, with their line endings and filters. */
function checkOut(user: Checkout, tree: string, paths: string[], folder: string): Promise<void> {
  return withScratchIndex(user, async (scratch) => {
    await scratch.run(['read-tree', tree])
    await scratch.run(['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], { input: nulSeparated(paths) })
  })
}

/** Changes one file, and gives the function that changes it back unless it has been saved again. */
function swap(top: string, staging: string, { path, before, after }: Edit, seen?: string): () => void {
  const [file, fresh, backup] = [join(top, path), join(staging, 'new', path), join(staging, 'old', path)]
  if (before) cpSync(file, backup, EXACT_COPY)
  if (before && after) keepPermissions(file, fresh)
  if (stamp(file) !== seen || foldersOf(path).some((folder) => stamp(join(top, folder))))
    throw new Error(`Nothing was merged, since ${path} changed meanwhile. Merge again.`)
  const put = (source?: string): void => (source ? move(source, file) : remove(top, path))
  put(after && fresh)
  const written = stamp(file)
  return () => {
    if (stamp(file) === written) put(before && backup)
  }
}

/** Git knows only whether a file is executable, and would make a private one readable by all. */
function keepPermissions(file: string, fresh: string): void {
  const [old, next] = [lstatSync(file), lstatSync(fresh)]
  if (!old.isFile() || !next.isFile()) return
  chmodSync(fresh, (old.mode & 0o666) | (next.mode & 0o100 ? (old.mode & 0o444) >> 2 : 0))
}

function move(source: string, file: string): void {
  mkdirSync(dirname(file), { recursive: true })
  if (look(file)?.isDirectory()) for (const folder of [...contentsOf(file), file]) rmdirSync(folder)
  try {
    renameSync(source, file)
  } catch (error) {
    if (!hasCode(error, 'EXDEV')) throw error
    const beside = `${file}.${process.pid}.tiller`
    cpSync(source, beside, EXACT_COPY)
    renameSync(beside, file)
  }
}

function remove(top: string, path: string): void {
  rmSync(join(top, path))
  try {
    for (const folder of foldersOf(path).reverse()) rmdirSync(join(top, folder))
  } catch {
    // The first folder that holds something else stays.
  }
}
