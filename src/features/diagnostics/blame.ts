/** Tells the errors that edits caused from those that were there before. */
import type { Diagnostic } from '../../core/workspace'

const COMMON = new Set(
  `and any async await bool boolean class const def else export false for from func function import int let new not
  null number private pub public return self static string the this true type undefined var void`.split(/\s+/),
)
const SYNTAX_ERROR = /\b(expected\W*$|unexpected|unterminated|unclosed|syntax)|^expected (?!\d)/i

export const namesIn = (text: string): string[] =>
  (text.match(/[\p{L}_$][\p{L}\p{N}_$]{2,}/gu) ?? []).filter((word) => !COMMON.has(word.toLowerCase()))

/** Line numbers shift with each edit, so an error is known by its file and message. */
export function withoutKnown(errors: Diagnostic[], known: Diagnostic[]): Diagnostic[] {
  const key = ({ path, text }: Diagnostic): string => `${path}\0${text}`
  const counts = new Map<string, number>()
  for (const error of known) counts.set(key(error), (counts.get(key(error)) ?? 0) + 1)
  return errors.filter((error) => {
    const count = counts.get(key(error)) ?? 0
    counts.set(key(error), count - 1)
    return count <= 0
  })
}

export interface Edits {
  /** The trimmed lines that were added. */
  lines: Set<string>
  /** The names in the lines that were added or removed. */
  names: Set<string>
}

/** For a file that nothing had checked before the edits, so that its earlier errors are unknown. */
export function isRelated(error: Diagnostic, line: string, inEditedFile: boolean, edits: Edits): boolean {
  if (inEditedFile && (edits.lines.has(line.trim()) || SYNTAX_ERROR.test(error.text))) return true
  const quoted = error.text.match(/(['"`]).+?\1/g) ?? []
  return namesIn([line, ...quoted].join(' ')).some((name) => edits.names.has(name))
}
