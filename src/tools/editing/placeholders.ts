import { REDACTED } from '../../core/redact'
import { oneLine } from '../../core/text'

const COMMENT = /^\s*(?:\/\/|\/\*|\{\/\*|#|--|<!--|;|%|\*|\.\.\.|…|[[(])/
const ELISION =
  /\b(?:rest|remainder) of\b|\b(?:existing|previous|original|remaining|other) (?:code|content|implementation|logic|methods|functions|lines|tests)\b|\bunchanged\b|\b(?:remains?|stays?) the same\b|\bsame as before\b|\bomitted\b|^\s*(?:\/\/|#)\s*(?:\.\.\.|…)\s*$/i

/** A comment such as "// rest of the code". */
export const isPlaceholder = (line: string): boolean => COMMENT.test(line) && ELISION.test(line)

/** Refuses new text that stands in for the user's text instead of containing it. */
export function refusePlaceholders(before: string, after: string): void {
  if (after.includes(REDACTED) && !before.includes(REDACTED)) {
    throw new Error(`Nothing was written: "${REDACTED}" stands for a secret that you were not shown. Edit around it.`)
  }
  const [had, has] = [before.split('\n'), after.split('\n')]
  if (had.length - has.length < 5) return
  const known = new Set(had.map((line) => line.trim()))
  const placeholder = has.find((line) => isPlaceholder(line) && !known.has(line.trim()))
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
