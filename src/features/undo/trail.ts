/** What the agent has done to one file that has been neither undone nor kept. */
import { splitLines } from '../../core/diff'
import type { Hunk } from '../../protocol/steps'
import { type FileState, sameState } from './file-state'
import { type Author, advance, type Mark, takeBack } from './marks'

export interface Trail {
  state: FileState | undefined
  marks: Mark[]
  /** The mode that the file would have without the agent. Absent if it would not exist. */
  originalMode: number | undefined
}

export const startTrail = (state: FileState | undefined): Trail => ({ state, marks: [], originalMode: state?.mode })

export const isClean = ({ state, marks, originalMode }: Trail): boolean =>
  marks.length === 0 && originalMode === state?.mode

function isBinary(bytes: Buffer): boolean {
  const isUtf16 = ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2))
  return !isUtf16 && bytes.includes(0)
}

/** Latin-1 maps each byte to one character and back, so no encoding can be damaged. Binary data is one line. */
function linesOf(state: FileState | undefined): string[] {
  const text = state?.bytes.toString('latin1') ?? ''
  return state && isBinary(state.bytes) ? [text] : splitLines(text)
}

export function follow(trail: Trail, state: FileState | undefined, by: Author, hunks?: Hunk[]): Trail {
  if (sameState(trail.state, state)) return trail
  // The user deleted it, and it stays deleted.
  if (by !== 'agent' && !state) return startTrail(undefined)
  const lines = linesOf(state)
  const marks = advance(trail.marks, linesOf(trail.state), lines, by, hunks).map((mark) => {
    // Taking this back would join a line that has no end to the user's next one.
    const joins = mark.end < lines.length && mark.old.at(-1)?.endsWith('\n') === false
    return joins && by === 'user' ? { ...mark, conflict: true } : mark
  })
  const isUsersMode = by !== 'agent' && state?.mode !== trail.state?.mode
  return { state, marks, originalMode: isUsersMode ? state?.mode : trail.originalMode }
}

/** The file without the given marks. Once none is left, its mode and existence go back too. */
export function without(trail: Trail, marks: Mark[]): { state: FileState | undefined; hunks: Hunk[] } {
  const { lines, hunks } = takeBack(linesOf(trail.state), marks)
  const isWhole = marks.length === trail.marks.length
  if (isWhole && trail.originalMode === undefined && lines.length === 0) return { state: undefined, hunks }
  const mode = (isWhole ? trail.originalMode : undefined) ?? trail.state?.mode ?? trail.originalMode
  return { state: mode === undefined ? undefined : { bytes: Buffer.from(lines.join(''), 'latin1'), mode }, hunks }
}

export function keepMark(trail: Trail, start: number): Trail {
  const index = trail.marks.findIndex((mark) => mark.start === start)
  const marks = trail.marks.filter((_, at) => at !== index)
  return marks.length > 0 ? { ...trail, marks } : startTrail(trail.state)
}
