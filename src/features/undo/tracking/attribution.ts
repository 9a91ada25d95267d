/** Decides which of the differences that were found after a command are the command's doing. */
import { existsSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { isInside } from '../../../core/paths'
import type { Access, Command, Part } from '../../../core/shell/parts'
import type { Editor } from '../../../core/workspace'
import { realPath } from '../../../node/real-path'
import { type FileState, readState, sameState, statFile } from '../file-state'
import { hashOf } from '../versions'
import type { Loaded } from './tracker'

/** File times lag the clock by up to a tick. */
export const CLOCK_SLACK_MS = 15

/** What the user does in the editor from now on. */
export class UserChanges {
  /** A file as they last saved it, or nothing if all that happened under the path is theirs. */
  private readonly paths = new Map<string, FileState | undefined>()
  readonly stop: () => void

  constructor(editor: Editor | undefined) {
    this.stop = editor?.watchUser((path, state) => this.note(realPath(path), state === 'saved')) ?? (() => undefined)
  }

  /** The difference without the user's part in it, or nothing if none is left. */
  subtractFrom(difference: Loaded): Loaded | undefined {
    const saved = this.paths.get(difference.path)
    if (saved) return { ...difference, before: saved }
    return [...this.paths].some(([path, state]) => !state && isInside(path, difference.path)) ? undefined : difference
  }

  private note(path: string, isSaved: boolean): void {
    this.paths.set(path, undefined)
    const stats = isSaved ? statFile(path) : undefined
    try {
      if (stats) this.paths.set(path, readState(path, stats))
    } catch {
      // Then the whole of its change counts as the user's.
    }
  }
}

export interface Attributed {
  changes: { path: string; before?: FileState; after?: FileState; movedFrom?: string }[]
  uncovered: string[]
  ranGit?: boolean
}

/** The paths that a command names, noted before it runs. They reveal files that the tracker never saw. */
export interface Named {
  existing: Set<string>
  /** For each `mv`: the paths that it names. */
  moves: string[][]
}

const placeOf = ({ path }: Access): string => join(realPath(dirname(resolve(path))), basename(path))

/** The paths that a command is known to write or delete. */
export function writtenBy({ parts }: Pick<Command, 'parts'>): string[] {
  const written = parts
    .flatMap(({ files }) => files)
    .filter(({ mode }) => ['write', 'redirect', 'erase'].includes(mode))
  return [...new Set(written.map(placeOf))]
}

export function namedBy({ parts }: Pick<Command, 'parts'>): Named {
  const pathsOf = ({ files }: Part): string[] => files.filter(({ mode }) => mode !== 'list').map(placeOf)
  const moves = parts.filter(({ text, aliases = [] }) => [text, ...aliases].some((each) => /^mv /.test(each)))
  return { existing: new Set(parts.flatMap(pathsOf).filter((path) => existsSync(path))), moves: moves.map(pathsOf) }
}

/** `from` and `to` bound the times of the command's changes, where the scans around it leave room for others. */
export function attribute(
  found: Loaded[],
  user: UserChanges,
  time: { start: number; from: number; to: number },
  named: Named,
): Attributed {
  const result: Attributed = { changes: [], uncovered: [] }
  // In order, so that equal files in a folder that was moved each pair with their own old place.
  const differences = found
    .flatMap((difference) => user.subtractFrom(difference) ?? [])
    .sort((a, b) => (a.path < b.path ? -1 : 1))
  const deleted = new Map<string, string[]>()
  for (const { path, before, after } of differences) {
    if (before && after === undefined)
      deleted.get(hashOf(before.bytes))?.push(path) ?? deleted.set(hashOf(before.bytes), [path])
  }
  // Where `mv` took something that has no copy, what it made is the only one.
  const isUnseen = (source: string): boolean =>
    named.existing.has(source) && !existsSync(source) && !found.some(({ path, before }) => before && path === source)
  const arrivals = named.moves.filter((paths) => paths.some(isUnseen)).flat()
  const earliest = time.start - CLOCK_SLACK_MS

  for (const { path, before, after, stats } of differences) {
    const isNew = before === undefined && stats !== undefined
    // Moving a folder leaves the times of its files alone, so a move is known by content.
    const movedFrom = isNew && after && deleted.size > 0 ? deleted.get(hashOf(after.bytes))?.shift() : undefined
    const hasArrived = isNew && arrivals.some((place) => isInside(place, path))
    // A file that is new to the tracker, or had no copy, may be an old one that an ignore rule no longer hides.
    const from = before ? time.from - CLOCK_SLACK_MS : earliest
    if (stats && !movedFrom && !hasArrived && (stats.ctimeMs < from || stats.ctimeMs > time.to)) continue
    const isOld = isNew && (named.existing.has(path) || (stats.birthtimeMs > 0 && stats.birthtimeMs < earliest))
    const mayBeOnlyCopy = !movedFrom && (isOld || hasArrived)
    if (before === null || after === null || mayBeOnlyCopy) result.uncovered.push(path)
    else if (!sameState(before, after)) result.changes.push({ path, before, after, movedFrom })
  }
  return result
}
