/** Code that stands in for the user's code instead of containing it. */
import { diffHunks } from '../../../core/diff'
import { REDACTED } from '../../../core/redact'
import { oneLine } from '../../../core/text'
import { isPlaceholder } from '../../../tools/editing/placeholders'

const ELLIPSIS = /\.\.\.|…/
/** An ellipsis alone on its line, in a comment, or as the whole of a body. */
const BARE_ELLIPSIS = /^\s*(?:\.\.\.|…)\s*$|(?:\/\*|<!--|\{)\s*(?:\.\.\.|…)\s*(?:\*\/|-->|\})|(?:\/\/|#) ?(?:\.\.\.|…)/

/** Gives the test for a placeholder that is not simply a line of the file. */
export function elisionTest(file: string[]): (line: string) => boolean {
  const known = new Set(file.map((line) => line.trim()))
  return (line) => (isPlaceholder(line) || BARE_ELLIPSIS.test(line)) && !known.has(line.trim())
}

export function refuseElisions(before: string[], after: string[]): void {
  const isElision = elisionTest(before)
  const hides = (line: string): boolean => line.includes(REDACTED) && !before.includes(line)
  for (const { oldStart, oldEnd, newStart, newEnd } of diffHunks(before, after)) {
    const added = after.slice(newStart, newEnd)
    if (added.some(hides)) throw new Error('Nothing was proposed: the edit would overwrite a key. Select less.')
    // A new comment that replaces nothing may well say "unchanged" and mean it.
    const elision = added.find((line) => isElision(line) && (oldEnd > oldStart || ELLIPSIS.test(line)))
    if (elision) throw new Error(`Nothing was proposed: the model wrote "${oneLine(elision, 80)}" in place of code.`)
  }
}

/** For a block that leaves code out, where a line that is missing from it is no reason to remove that line. */
export function refuseDeletions(before: string[], after: string[]): void {
  if (diffHunks(before, after).some((hunk) => hunk.oldEnd - hunk.oldStart > hunk.newEnd - hunk.newStart)) {
    throw new Error('Nothing was proposed: this block leaves code out, and applying it would delete lines.')
  }
}
