/** Decides which of the differences that were found after a command are the command's doing. */
import { isInside } from '../../../core/paths'
import type { Editor } from '../../../core/workspace'
import { realPath } from '../../../node/real-path'
import { type FileState, readState, sameState, statFile } from '../file-state'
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
  changes: { path: string; before?: FileState; after?: FileState }[]
  uncovered: string[]
}

/** `from` and `to` bound the times of the command's changes, where the scans around it leave room for others. */
export function attribute(
  found: Loaded[],
  user: UserChanges,
  time: { start: number; from: number; to: number },
): Attributed {
  const result: Attributed = { changes: [], uncovered: [] }
  const deleted = found.flatMap(({ before, after }) => (before && after === undefined ? before : []))
  const earliest = time.start - CLOCK_SLACK_MS
  for (const { path, before, after, stats } of found.flatMap((difference) => user.subtractFrom(difference) ?? [])) {
    // A file that is new to the tracker, or had no copy, may be an old one that an ignore rule no longer hides.
    const from = before ? time.from - CLOCK_SLACK_MS : earliest
    if (stats && (stats.ctimeMs < from || stats.ctimeMs > time.to)) continue
    const isOld = before === undefined && stats !== undefined && stats.birthtimeMs > 0 && stats.birthtimeMs < earliest
    const mayBeOnlyCopy = isOld && !deleted.some(({ bytes }) => after?.bytes.equals(bytes))
    if (before === null || after === null || mayBeOnlyCopy) result.uncovered.push(path)
    else if (!sameState(before, after)) result.changes.push({ path, before, after })
  }
  return result
}
