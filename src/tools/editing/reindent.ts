import { diffHunks, patchLines } from '../../core/diff'

export const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? ''

/** A lone space is left alone, since a long line has millions, and each replacement costs memory. */
export const squeeze = (line: string): string => line.trim().replace(/\s{2,}|[^\S ]/g, ' ')

/**
 * The model wrote `sought` for lines that really read `actual`. Gives `wanted` in the file's own indentation,
 * or nothing if the two indent differently in kind, which in some languages would change the meaning.
 */
export function reindent(sought: string[], actual: string[], wanted: string[], file: string): string[] | undefined {
  const indents = new Map<string, string>()
  for (const [index, line] of sought.entries()) {
    if (!line.trim()) continue
    const real = indentOf(actual[index] ?? '')
    if ((indents.get(indentOf(line)) ?? real) !== real) return undefined
    indents.set(indentOf(line), real)
  }
  const levels = [...indents].sort(([a], [b]) => a.length - b.length)
  if (levels.some(([, real], index) => index > 0 && real.length <= (levels[index - 1]?.[1].length ?? 0)))
    return undefined

  const convert = extrapolate(levels, [...sought, ...wanted], file)
  const adapt = (line: string): string =>
    line.trim() ? (indents.get(indentOf(line)) ?? convert(indentOf(line))) + line.slice(indentOf(line).length) : line
  return patchLines(actual, wanted.map(adapt), diffHunks(sought, wanted))
}

/** Converts an indentation that the matched lines did not show, by the scale that they did. */
function extrapolate(levels: [string, string][], written: string[], file: string): (indent: string) => string {
  const [from, to] = levels[0] ?? ['', '']
  const [deepFrom, deepTo] = levels.at(-1) ?? ['', '']
  const character = deepTo[0] ?? /^[ \t](?=[ \t]*[^\s*])/m.exec(file)?.[0] ?? ' '
  const scale =
    levels.length > 1
      ? (deepTo.length - to.length) / (deepFrom.length - from.length)
      : unitOf(file.split('\n', 2000), character) / unitOf(written, written.map(indentOf).join('')[0] ?? ' ')
  return (indent) => character.repeat(Math.max(0, to.length + Math.round((indent.length - from.length) * scale)))
}

/** How many characters make one level. A step of one space is a comment's alignment, not a level. */
function unitOf(lines: string[], character: string): number {
  if (character === '\t') return 1
  const widths = [...new Set(lines.filter((line) => line.trim()).map((line) => indentOf(line).length))].sort(
    (a, b) => a - b,
  )
  return Math.min(8, ...widths.map((width, index) => width - (widths[index - 1] ?? 0)).filter((step) => step > 1))
}
