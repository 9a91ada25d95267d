import { diffHunks, patchLines, splitLines } from '../../core/diff'

export const toLf = (text: string): string => text.replaceAll('\r\n', '\n')

function commonEnd(text: string): '\n' | '\r\n' {
  return text.split('\r\n').length * 2 - 1 > text.split('\n').length ? '\r\n' : '\n'
}

/** Gives `replacement` the line ends of the text that it replaces. In a mixed file, a line that stays keeps its own. */
export function keepLineEnds(original: string, replacement: string, file: string): string {
  const end = commonEnd(original.includes('\n') ? original : file)
  const wanted = toLf(replacement)
  const isMixed = original.includes('\r\n') && /(?<!\r)\n/.test(original)
  if (!isMixed) return wanted.replaceAll('\n', end)
  const [lines, fresh] = [splitLines(original), splitLines(wanted)]
  const converted = fresh.map((line) => line.replace('\n', end))
  return patchLines(lines, converted, diffHunks(lines.map(toLf), fresh)).join('')
}

/** Maps ascending offsets in `toLf(text)` to offsets in `text`. */
export function offsetsIn(text: string): (offset: number) => number {
  let skipped = 0
  let next = text.indexOf('\r\n')
  return (offset) => {
    while (next >= 0 && next - skipped < offset) {
      skipped++
      next = text.indexOf('\r\n', next + 2)
    }
    return offset + skipped
  }
}
