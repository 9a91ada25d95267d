/**
 * Follows a proposed edit through what the user types. It goes by the editor's own record of each change, since a
 * diff of two texts cannot tell a line from its twin.
 */
import { diffHunks, splitLines } from '../../../core/diff'
import type { Hunk } from '../../../protocol/steps'

/** Hunks with no more lines than this between them read as one change. */
const GAP = 2

/** Replaces whole lines. */
export interface Edit {
  /** Offsets of the stretch that holds `oldText`, or whatever has become of it. */
  start: number
  end: number
  oldText: string
  newText: string
  /** No other lines of the file read like `oldText`. */
  unique: boolean
  /** A change has reached into the stretch. */
  touched: boolean
}

export interface TextChange {
  rangeOffset: number
  rangeLength: number
  text: string
}

export function editsBetween(before: string, after: string): Edit[] {
  const [old, fresh] = [splitLines(before), splitLines(after)]
  const offsets = [0]
  for (const line of old) offsets.push((offsets.at(-1) ?? 0) + line.length)
  return joinNear(diffHunks(old, fresh))
    .map(anchored)
    .map(({ oldStart, oldEnd, newStart, newEnd }) => {
      const oldText = old.slice(oldStart, oldEnd).join('')
      const start = offsets[oldStart] ?? 0
      const newText = fresh.slice(newStart, newEnd).join('')
      const unique = occurrences(before, oldText, 0, before.length).length === 1
      return { start, end: start + oldText.length, oldText, newText, unique, touched: false }
    })
}

export function follow(edit: Edit, { rangeOffset: from, rangeLength, text }: TextChange): Edit {
  const { start, end, touched } = edit
  const [to, growth] = [from + rangeLength, text.length - rangeLength]
  // Once touched, the stretch takes in changes at its edges too, so that an undo can make it whole again.
  if (touched ? to < start : to <= start) return { ...edit, start: start + growth, end: end + growth }
  if (touched ? from > end : from >= end) return edit
  return { ...edit, start: Math.min(start, from), end: Math.max(end, to) + growth, touched: true }
}

/** The edits at their exact places in the text, or nothing if the lines that any of them replaces have changed. */
export function rebase(edits: Edit[], text: string): Edit[] | undefined {
  const placed: Edit[] = []
  for (const edit of edits) {
    const [start, another] = occurrences(text, edit.oldText, edit.start, edit.end)
    if (start === undefined || another !== undefined || start < (placed.at(-1)?.end ?? 0)) return undefined
    // A reload or a formatter replaces a wide stretch at once. Within it, only lines without a twin are recognised.
    if (!edit.unique && edit.end - edit.start !== edit.oldText.length) return undefined
    placed.push({ ...edit, start, end: start + edit.oldText.length })
  }
  return placed
}

/** The text with the edits made, unless they no longer fit it. */
export function applyEdits(edits: Edit[], text: string): string | undefined {
  return rebase(edits, text)?.reduceRight(
    (result, { start, end, newText }) => result.slice(0, start) + newText + result.slice(end),
    text,
  )
}

/** Where the lines are between two offsets, as whole lines. It stops at the second. */
function occurrences(text: string, lines: string, from: number, to: number): number[] {
  if (lines === '') return text === '' ? [0] : []
  const found: number[] = []
  for (let at = text.indexOf(lines, from); at >= 0 && found.length < 2; at = text.indexOf(lines, at + 1)) {
    const end = at + lines.length
    if (end > to) break
    if ((at === 0 || text[at - 1] === '\n') && (lines.endsWith('\n') || end === text.length)) found.push(at)
  }
  return found
}

function joinNear(hunks: Hunk[]): Hunk[] {
  const joined: Hunk[] = []
  for (const hunk of hunks) {
    const last = joined.at(-1)
    if (last && hunk.oldStart - last.oldEnd <= GAP) Object.assign(last, { oldEnd: hunk.oldEnd, newEnd: hunk.newEnd })
    else joined.push({ ...hunk })
  }
  return joined
}

/** An insertion replaces nothing, so it holds on to the line beside it. */
function anchored(hunk: Hunk): Hunk {
  if (hunk.oldEnd > hunk.oldStart) return hunk
  return hunk.oldStart > 0
    ? { ...hunk, oldStart: hunk.oldStart - 1, newStart: hunk.newStart - 1 }
    : { ...hunk, oldEnd: 1, newEnd: hunk.newEnd + 1 }
}
