/** Follows the agent's lines through later changes to a file, so that they alone can be taken back. */
import { diffHunks } from '../../core/diff'
import type { Hunk } from '../../protocol/steps'

/** The agent put the lines from `start` up to `end` in place of `old`. */
export interface Mark {
  start: number
  end: number
  old: string[]
  /** The user has since changed these lines too, so going back to `old` would lose their work. */
  conflict: boolean
}

/** An undo makes no mark, since it is the user's wish, and no conflict, since it writes none of their words. */
export type Author = 'agent' | 'user' | 'undo'

/** Marks and hunks that overlap, and so can no longer be told apart. */
interface Cluster {
  start: number
  end: number
  marks: Mark[]
  hunks: Hunk[]
}

/** Carries the marks on `lines` over to `next`. The agent's changes become marks, and the user's never do. */
export function advance(
  marks: Mark[],
  lines: string[],
  next: string[],
  by: Author,
  hunks = diffHunks(lines, next),
): Mark[] {
  let shift = 0
  return clusters(marks, hunks).flatMap((cluster) => {
    const start = cluster.start + shift
    for (const hunk of cluster.hunks) shift += hunk.newEnd - hunk.newStart - (hunk.oldEnd - hunk.oldStart)
    const end = cluster.end + shift
    if (cluster.hunks.length === 0) return cluster.marks.map((mark) => ({ ...mark, start, end }))
    if (by !== 'agent' && cluster.marks.length === 0) return []

    const old = takeBack(lines, cluster.marks, cluster).lines
    const remaining = diffHunks(old, next.slice(start, end))
    const conflict = by === 'user' || cluster.marks.some((mark) => mark.conflict)
    if (conflict && remaining.length > 0) return { start, end, old, conflict }
    return remaining.map((hunk) => ({
      start: start + hunk.newStart,
      end: start + hunk.newEnd,
      old: old.slice(hunk.oldStart, hunk.oldEnd),
      conflict,
    }))
  })
}

/** The lines with each mark replaced by what it had replaced, and the hunks that do so. */
export function takeBack(
  lines: string[],
  marks: Mark[],
  within = { start: 0, end: lines.length },
): { lines: string[]; hunks: Hunk[] } {
  const parts: string[][] = []
  const hunks: Hunk[] = []
  let [copied, shift] = [within.start, 0]
  for (const { start, end, old } of marks) {
    parts.push(lines.slice(copied, start), old)
    hunks.push({ oldStart: start, oldEnd: end, newStart: start + shift, newEnd: start + shift + old.length })
    shift += old.length - (end - start)
    copied = end
  }
  return { lines: [...parts, lines.slice(copied, within.end)].flat(), hunks }
}

function clusters(marks: Mark[], hunks: Hunk[]): Cluster[] {
  const singles: Cluster[] = [
    ...marks.map((mark) => ({ start: mark.start, end: mark.end, marks: [mark], hunks: [] })),
    ...hunks.map((hunk) => ({ start: hunk.oldStart, end: hunk.oldEnd, marks: [], hunks: [hunk] })),
  ].sort((a, b) => a.start - b.start || a.end - b.end)

  const result: Cluster[] = []
  for (const single of singles) {
    const last = result.at(-1)
    // Lines that merely touch stay apart. An insertion at the very place of a deletion does not.
    if (!last || (single.start >= last.end && single.end > last.start)) result.push(single)
    else {
      last.end = Math.max(last.end, single.end)
      last.marks.push(...single.marks)
      last.hunks.push(...single.hunks)
    }
  }
  return result
}
