/** A text as lines without their ends, in which a final line end leaves an empty last line, as in the editor. */
import { indentOf, squeeze } from '../../../tools/editing/reindent'

/** The lines from `start` up to `end`, counted from 0. */
export interface LineRange {
  start: number
  end: number
}

export const toLines = (text: string): string[] => text.split(/\r?\n/)

export const isBlank = (line: string): boolean => line.trim() === ''

export const replaceLines = (lines: string[], { start, end }: LineRange, fresh: string[]): string[] =>
  lines.slice(0, start).concat(fresh, lines.slice(end))

export const indexesWhere = (lines: string[], test: (line: string, index: number) => boolean): number[] =>
  lines.flatMap((line, index) => (test(line, index) ? index : []))

/** Where the sought lines start, whatever their spacing. */
export function findLines(lines: string[], sought: string[]): number[] {
  const [haystack, needle] = [lines.map(squeeze), sought.map(squeeze)]
  return indexesWhere(haystack, (_, start) => needle.every((line, index) => line === haystack[start + index]))
}

/** The range without the blank lines at its ends. */
export function withoutBlankEnds(lines: string[], { start, end }: LineRange): LineRange {
  const inside = lines.slice(start, end)
  const first = inside.findIndex((line) => !isBlank(line))
  return first < 0
    ? { start, end }
    : { start: start + first, end: start + inside.findLastIndex((l) => !isBlank(l)) + 1 }
}

/** The indentation of the line that has least. */
export function marginOf(lines: string[]): string {
  const indents = lines.filter((line) => !isBlank(line)).map(indentOf)
  return indents.reduce((least, indent) => (indent.length < least.length ? indent : least), indents[0] ?? '')
}

/** Moves the lines sideways, together. */
export function withMargin(lines: string[], margin: string): string[] {
  const { length } = marginOf(lines)
  return lines.map((line) => (isBlank(line) ? '' : margin + line.slice(length)))
}

/** Gives the lines the margin of those that they replace, and tabs if those are indented with tabs. */
export function indentLike(lines: string[], replaced: string[]): string[] {
  const flush = withMargin(lines, '')
  const level = marginOf(flush.filter((line) => line.startsWith('  '))).length
  const usesTabs = level > 0 && replaced.some((line) => line.startsWith('\t'))
  const tabs = (spaces: string): string => '\t'.repeat(spaces.length / level) + ' '.repeat(spaces.length % level)
  return withMargin(usesTabs ? flush.map((line) => line.replace(/^ +/, tabs)) : flush, marginOf(replaced))
}
