/** Diffs and the like. Hidden characters are spelled out, since the user may be about to approve what these show. */
import { plural } from '../../core/text'
import { revealHidden } from '../../protocol/hidden'
import type { View } from '../../protocol/steps'
import { cyan, dim, green, plain, red, type Style } from './style'

const MARKS: Record<string, Style> = { '+': green, '-': red, '@': cyan, '\\': dim }

export const linesOf = (text: string): string[] => revealHidden(text).replaceAll('\t', '    ').split('\n')

export const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`)

export function renderView(view: View): string[] {
  switch (view.type) {
    case 'diff':
      return linesOf(view.patch).map((line) => (MARKS[line.charAt(0)] ?? plain)(line))
    case 'terminal':
      return linesOf(view.command).map((line, index) => dim(index === 0 ? '$ ' : '> ') + line)
    case 'text':
      return linesOf(view.text)
    case 'locations':
      return view.locations.flatMap(({ label }) => linesOf(label))
  }
}

export const firstLines = (lines: string[], most: number, hint = ''): string[] =>
  lines.length > most + 1
    ? [...lines.slice(0, most), dim(`… ${plural(lines.length - most, 'more line')}${hint}`)]
    : lines
