import { REDACTED } from '../../core/redact'
import { countLineFeeds, oneLine } from '../../core/text'

const COMMENT = /^\s*(?:\/\/|\/\*|\{\/\*|#|--|<!--|;|%|\*|\.\.\.|…|[[(])/
/** Says outright that code is left out. */
const ELISION =
  /^\W*(?:\.\.\.|…)(?![\w$[(])|\b(?:rest|remainder) of (?:the |this )?(?:file|code|class|function|page|module|content|implementation)|\b(?:existing|previous|original|remaining|other) (?:code|content|implementation|logic|methods|functions|lines|tests)\b/i
/** Could be an ordinary comment, so it counts only where much of the file would go. */
const HINT = /\b(?:unchanged|omitted|as is|as before|(?:remains?|stays?) the same|rest of|everything else)\b/i
const CUT_LINE = /… \[cut from [\d,]+ characters/

/** A comment such as "// rest of the code". */
export function isPlaceholder(line: string, { byHint = true } = {}): boolean {
  return COMMENT.test(line) && (ELISION.test(line) || (byHint && HINT.test(line)))
}

/** Refuses new text that stands in for the user's text instead of containing it. */
export function refusePlaceholders(before: string, after: string): void {
  if (after.includes(REDACTED) && !before.includes(REDACTED)) {
    throw new Error(`Nothing was written: "${REDACTED}" stands for a secret that you were not shown. Edit around it.`)
  }
  if (CUT_LINE.test(after) && !CUT_LINE.test(before))
    throw new Error('Nothing was written: it has a line that a read had cut short.')
  if (countLineFeeds(before) - countLineFeeds(after) < 5) return
  const [had, has] = [before.split('\n'), after.split('\n')]
  const losesMuch = had.length - has.length >= Math.min(40, had.length / 3)
  const known = new Set(had.map((line) => line.trim()))
  const placeholder = has.find((line) => isPlaceholder(line, { byHint: losesMuch }) && !known.has(line.trim()))
  if (placeholder === undefined) return
  throw new Error(
    `Nothing was written: "${oneLine(placeholder, 80)}" would replace ${had.length - has.length} lines of real code. ` +
      'Write the text in full, or use edit_file on just the part that changes.',
  )
}

/** Models sometimes copy the numbers that a read puts before lines. They stay only in a file that has such lines itself. */
export function withoutLineNumbers(text: string, file: string): string {
  return /^\d+→/m.test(text) && !/^\d+→/m.test(file) ? text.replace(/^\d+→/gm, '') : text
}

/** Begins as a read does, which a list that numbers every line does not. */
export const isCopiedListing = (text: string): boolean => text.startsWith('1→') && !/^2→/m.test(text)
