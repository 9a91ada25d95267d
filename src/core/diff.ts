import { diffArrays } from 'diff'
import type { Hunk, Location, View } from '../protocol/steps'
import { clip, countLineFeeds, lineStart } from './text'

const CONTEXT = 3
const MAX_PATCH_LINES = 2000
/** The diff takes time with the square of this. Beyond it, the changed stretch counts as replaced whole. */
const MAX_EDIT_LENGTH = 2000

/** Each line keeps its line end, so joining them gives the text back. */
export function splitLines(text: string): string[] {
  const lines: string[] = []
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start) + 1 || text.length
    lines.push(text.slice(start, end))
    start = end
  }
  return lines
}

export function diffHunks(before: string[], after: string[]): Hunk[] {
  const shorter = Math.min(before.length, after.length)
  let [same, sameAtEnd] = [0, 0]
  while (same < shorter && before[same] === after[same]) same++
  while (same + sameAtEnd < shorter && before.at(-1 - sameAtEnd) === after.at(-1 - sameAtEnd)) sameAtEnd++
  const whole = { oldStart: same, oldEnd: before.length - sameAtEnd, newStart: same, newEnd: after.length - sameAtEnd }
  const [old, fresh] = [before.slice(same, whole.oldEnd), after.slice(same, whole.newEnd)]
  if (old.length === 0 || fresh.length === 0) return old.length === fresh.length ? [] : [whole]
  const parts = diffArrays(old, fresh, { maxEditLength: MAX_EDIT_LENGTH })
  if (!parts) return [whole]

  const hunks: Hunk[] = []
  let [oldAt, newAt] = [same, same]
  for (const { added, removed, count } of parts) {
    const [oldEnd, newEnd] = [oldAt + (added ? 0 : count), newAt + (removed ? 0 : count)]
    const last = hunks.at(-1)
    if (added || removed) {
      if (last?.oldEnd === oldAt && last.newEnd === newAt) Object.assign(last, { oldEnd, newEnd })
      else hunks.push({ oldStart: oldAt, oldEnd, newStart: newAt, newEnd })
    }
    oldAt = oldEnd
    newAt = newEnd
  }
  return hunks
}

/** Takes the lines within the hunks from `after`, and all others from `before`. */
export function patchLines(before: string[], after: string[], hunks: Hunk[]): string[] {
  const parts = hunks.flatMap((hunk, index) => [
    before.slice(hunks[index - 1]?.oldEnd ?? 0, hunk.oldStart),
    after.slice(hunk.newStart, hunk.newEnd),
  ])
  return [...parts, before.slice(hunks.at(-1)?.oldEnd ?? 0)].flat()
}

function countChanges(hunks: Hunk[]): { added: number; removed: number } {
  return {
    added: hunks.reduce((sum, hunk) => sum + hunk.newEnd - hunk.newStart, 0),
    removed: hunks.reduce((sum, hunk) => sum + hunk.oldEnd - hunk.oldStart, 0),
  }
}

export function diffView(location: Location, oldText: string, newText: string): Extract<View, { type: 'diff' }> {
  const { above, before, after } = changedStretch(oldText, newText)
  const hunks = diffHunks(before, after)
  const lines = neighbours(hunks).flatMap((group) => unified(group, before, after, above))
  const shown = lines.slice(0, MAX_PATCH_LINES).map((line) => clip(line.replace(/\r?\n$/, ''), 2000))
  if (lines.length > shown.length) shown.push(`\\ ${lines.length - shown.length} more lines`)
  const line = hunks[0] && above + hunks[0].newStart + 1
  return { type: 'diff', location: { ...location, line }, patch: shown.join('\n'), ...countChanges(hunks) }
}

/** The lines from the first change to the last, with their context. In a large file, splitting the rest takes long. */
function changedStretch(old: string, fresh: string): { above: number; before: string[]; after: string[] } {
  const shorter = Math.min(old.length, fresh.length)
  const same = sameLength(shorter, (from, to) => old.slice(from, to) === fresh.slice(from, to))
  const sameAtEnd = sameLength(
    shorter - same,
    (from, to) => old.slice(-to, old.length - from) === fresh.slice(-to, fresh.length - from),
  )
  const start = lineStart(old, same, CONTEXT)
  let end = old.length - sameAtEnd
  for (let lines = 0; lines <= CONTEXT; lines++) end = old.indexOf('\n', end) + 1 || old.length
  const linesOf = (text: string): string[] => splitLines(text.slice(start, text.length - (old.length - end)))
  return { above: countLineFeeds(old.slice(0, start)), before: linesOf(old), after: linesOf(fresh) }
}

/** Bisects, since comparing whole stretches is many times quicker than going character by character. */
function sameLength(most: number, isSame: (from: number, to: number) => boolean): number {
  let [low, high] = [0, most]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (isSame(low, middle)) low = middle
    else high = middle - 1
  }
  return low
}

type Group = [Hunk, ...Hunk[]]

/** Groups hunks whose context would overlap. */
function neighbours(hunks: Hunk[]): Group[] {
  const groups: Group[] = []
  for (const hunk of hunks) {
    const group = groups.at(-1)
    if (group && hunk.oldStart - (group.at(-1)?.oldEnd ?? 0) <= 2 * CONTEXT) group.push(hunk)
    else groups.push([hunk])
  }
  return groups
}

function unified(group: Group, before: string[], after: string[], above: number): string[] {
  const [first] = group
  const lead = Math.min(CONTEXT, first.oldStart)
  const marked = (mark: string, lines: string[], start: number, end: number): string[] =>
    lines.slice(start, end).map((line) => mark + line)
  const body = [
    marked(' ', before, first.oldStart - lead, first.oldStart),
    ...group.flatMap((hunk, index) => [
      marked('-', before, hunk.oldStart, hunk.oldEnd),
      marked('+', after, hunk.newStart, hunk.newEnd),
      marked(' ', before, hunk.oldEnd, group[index + 1]?.oldStart ?? hunk.oldEnd + CONTEXT),
    ]),
  ].flat()
  const range = (start: number, other: string): string => {
    const count = body.filter((line) => line[0] !== other).length
    return `${above + start - lead + (count > 0 ? 1 : 0)},${count}`
  }
  return [`@@ -${range(first.oldStart, '+')} +${range(first.newStart, '-')} @@`, ...body]
}
