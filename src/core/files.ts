/** Text files as the user sees them: an unsaved buffer if there is one, and the bytes on disk otherwise. */
import { hash } from 'node:crypto'
import { decode } from './encoding'
import { shortPath } from './paths'
import { formatSize, requireWithin } from './text'
import type { Workspace } from './workspace'

export const MAX_FILE_BYTES = 100_000_000

export interface TextFile {
  path: string
  text: string
  /** Absent when the text is an unsaved buffer's. */
  disk?: { bytes: Uint8Array; encode(text: string): Uint8Array }
}

/** Exactly what was replaced, and by what. */
export interface Write {
  path: string
  before?: Uint8Array
  after: Uint8Array
  /** It is in the editor's buffer only. */
  unsaved: boolean
}

/** The file is no longer what an edit was based on. Nothing was written. */
export class FileChanged extends Error {}

export const hashText = (text: string): string => hash('sha1', text, 'base64url')

/** Gives nothing if the file does not exist. */
export async function readBytes(workspace: Workspace, path: string): Promise<Uint8Array | undefined> {
  const stat = await workspace.stat(path)
  if (!stat) return undefined
  const name = shortPath(workspace.roots, path)
  if (stat.kind === 'folder') throw new Error(`${name} is a folder. Use glob to list it.`)
  if (stat.kind === 'other') throw new Error(`${name} is not a regular file.`)
  if (stat.size > MAX_FILE_BYTES) {
    throw new Error(
      `${name} is ${formatSize(stat.size)}, over the limit of ${formatSize(MAX_FILE_BYTES)}. Use grep or bash.`,
    )
  }
  return workspace.readBytes(path)
}

/** Gives nothing if the file does not exist. */
export async function readText(workspace: Workspace, path: string): Promise<TextFile | undefined> {
  const unsaved = await unsavedText(workspace, path)
  if (unsaved !== undefined) return { path, text: unsaved }
  const bytes = await readBytes(workspace, path)
  if (!bytes) return undefined
  const decoded = await decode(bytes)
  if (!decoded) throw new Error(`${shortPath(workspace.roots, path)} is a binary file (${formatSize(bytes.length)}).`)
  return { path, text: decoded.text, disk: { bytes, encode: decoded.encode } }
}

/** Replaces the text of the file, provided that it is still as in `before`, or still missing. */
export async function writeText(
  workspace: Workspace,
  path: string,
  before: TextFile | undefined,
  text: string,
): Promise<Write> {
  const changed = (): Error =>
    new FileChanged(`${shortPath(workspace.roots, path)} changed just now, so nothing was written. Read it again.`)
  if (before && !before.disk) {
    const encode = await encoderOf(workspace, path)
    const write = { path, before: encode(before.text), after: encode(text) }
    const state = await workspace.editor?.editBuffer(await workspace.realPath(path), before.text, text)
    if (!state || state === 'conflict') throw changed()
    return { ...write, unsaved: state === 'unsaved' }
  }
  const bytes = before?.disk?.encode(text) ?? Buffer.from(text)
  // Undo could not take it back.
  requireWithin(bytes.length, MAX_FILE_BYTES, 'The new text')
  const current = await readBytes(workspace, path)
  if (!sameBytes(current, before?.disk?.bytes) || (await unsavedText(workspace, path)) !== undefined) throw changed()
  await workspace.writeBytes(path, bytes)
  return { path, before: current, after: bytes, unsaved: false }
}

/** Turns a buffer's text into the bytes that it stands for: in its file's encoding, if that can hold it. */
export async function encoderOf(workspace: Workspace, path: string): Promise<(text: string) => Uint8Array> {
  const onDisk = await decode((await readBytes(workspace, path)) ?? new Uint8Array())
  return (text) => {
    try {
      return onDisk?.encode(text) ?? Buffer.from(text)
    } catch {
      return Buffer.from(text)
    }
  }
}

export function sameBytes(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? Buffer.compare(a, b) === 0 : a === b
}

async function unsavedText(workspace: Workspace, path: string): Promise<string | undefined> {
  const buffers = await workspace.editor?.unsaved()
  return buffers?.size ? buffers.get(await workspace.realPath(path)) : undefined
}
