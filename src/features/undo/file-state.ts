/** Reads and restores a file exactly: its bytes, its mode, or the link that it is. */
import {
  chmodSync,
  constants,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { decode } from '../../core/encoding'
import { encoderOf, MAX_FILE_BYTES } from '../../core/files'
import { isInside } from '../../core/paths'
import type { Workspace } from '../../core/workspace'
import { realPath } from '../../node/real-path'

export interface FileState {
  bytes: Buffer
  mode: number
}

const isLink = (mode: number): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK

export function sameState(a: FileState | undefined, b: FileState | undefined): boolean {
  return a && b ? a.mode === b.mode && a.bytes.equals(b.bytes) : a === b
}

/** Gives nothing unless there is a file or a link at the path. */
export function statFile(path: string): Stats | undefined {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false })
    return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined
  } catch {
    return undefined
  }
}

export function readState(path: string, stats: Stats): FileState {
  if (stats.size > MAX_FILE_BYTES) throw new Error('It has grown too large to compare.')
  return { bytes: isLink(stats.mode) ? readlinkSync(path, 'buffer') : readFileSync(path), mode: stats.mode }
}

export interface Current {
  state: FileState | undefined
  /** The text of the unsaved buffer that `state` came from. */
  unsaved?: string
}

/** The file as the user sees it. */
export async function readCurrent(workspace: Workspace, path: string): Promise<Current> {
  const stats = statFile(path)
  if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return { state: stats && readState(path, stats) }
  const unsaved = (await workspace.editor?.unsaved())?.get(path)
  const bytes = unsaved === undefined ? await workspace.readBytes(path) : (await encoderOf(workspace, path))(unsaved)
  return { state: { bytes: Buffer.from(bytes), mode: stats.mode }, unsaved }
}

/** Throws, having changed nothing, unless the file is still as `expected`. */
export async function restore(
  workspace: Workspace,
  path: string,
  expected: Current,
  state: FileState | undefined,
): Promise<void> {
  if (realPath(dirname(path)) !== dirname(path)) throw new Error('Its folder has become a link.')
  const changed = new Error('It changed just now.')
  if (!sameState((await readCurrent(workspace, path)).state, expected.state)) throw changed

  if (state && expected.unsaved !== undefined) {
    const text = (await decode(state.bytes))?.text
    if (text === undefined) throw new Error('It has unsaved changes.')
    if ((await workspace.editor?.editBuffer(path, expected.unsaved, text)) === 'conflict') throw changed
    return
  }
  const changesKind = !state || isLink(state.mode) || isLink(expected.state?.mode ?? 0)
  if (expected.state && changesKind) rmSync(path)
  if (!state) return
  if (isLink(state.mode)) {
    mkdirSync(dirname(path), { recursive: true })
    symlinkSync(state.bytes, path)
    return
  }
  if (changesKind || !expected.state?.bytes.equals(state.bytes)) await workspace.writeBytes(path, state.bytes)
  if (state.mode !== expected.state?.mode) chmodSync(path, state.mode & 0o7777)
}

/** The topmost of the file's folders that came to be at or after the time. */
export function folderMadeSince(path: string, time: number): string | undefined {
  const folder = dirname(path)
  const isNew = folder !== path && (lstatSync(folder, { throwIfNoEntry: false })?.birthtimeMs ?? 0) >= time
  return isNew ? (folderMadeSince(folder, time) ?? folder) : undefined
}

/** Removes the file's folders up to `top`, as far as they are empty. */
export function removeEmptyFolders(path: string, top: string): void {
  try {
    for (let folder = dirname(path); isInside(top, folder); folder = dirname(folder)) rmdirSync(folder)
  } catch {
    // Something else is in it.
  }
}
