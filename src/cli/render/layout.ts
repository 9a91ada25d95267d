/** Fits styled text into the terminal's columns. */
import widthOf from 'fast-string-width'
import { wrapAnsi } from 'fast-wrap-ansi'

export { widthOf }

export const columns = (): number => Math.max(process.stdout.columns || 80, 20)

const withoutTabs = (text: string): string => text.replaceAll('\t', '    ')

/** Breaks between words. */
export const wrap = (text: string, width: number): string[] =>
  wrapAnsi(withoutTabs(text), Math.max(width, 4), { hard: true }).split('\n')

/** Keeps each line's indent. */
export const wrapLines = (text: string, width: number): string[] =>
  withoutTabs(text)
    .split('\n')
    .flatMap((line) => {
      const indent = Math.min(line.search(/\S|$/), width >> 1)
      return hang(' '.repeat(indent), wrap(line, width - indent))
    })

/** Breaks at the edge, and keeps every space. */
export const fold = (text: string, width: number): string[] =>
  wrapAnsi(withoutTabs(text), Math.max(width, 4), { hard: true, wordWrap: false, trim: false }).split('\n')

export function truncate(line: string, width: number): string {
  const flat = line.slice(0, 2000).replace(/[\n\t]+/g, ' ')
  return widthOf(flat) <= width ? flat : `${fold(flat, width - 1)[0]}…`
}

export const pad = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - widthOf(text)))

/** Puts a marker before the first line, and indents the others to match. */
export const hang = (marker: string, lines: string[]): string[] =>
  lines.map((line, index) => (index === 0 ? marker : pad('', line ? widthOf(marker) : 0)) + line)
