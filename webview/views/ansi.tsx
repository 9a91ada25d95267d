import Anser from 'anser'
import type { VNode } from 'preact'

/** Titles and hyperlinks, character sets, and a sequence that is still arriving: Anser leaves these in. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are made of them
const OTHER_SEQUENCES = /\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)?|\x1b[()].|\x1b\[[\d;?]*$|\x1b(?!\[).?|[\x00-\x08]/g
/** A progress bar redraws its line by returning to the start of it. */
const OVERWRITTEN = /^[^\n]*\r(?=[^\r\n])/gm
const COLOR_CLASS = /^ansi-(?:bright-)?(red|green|yellow|blue|magenta|cyan)$/

/** Terminal output, in the theme's colours. */
export function Ansi({ text }: { text: string }): VNode {
  const printable = text.replace(OTHER_SEQUENCES, '').replace(OVERWRITTEN, '').trimEnd()
  const runs = Anser.ansiToJson(printable, { use_classes: true, remove_empty: true })
  return (
    <>
      {runs.map(({ content, fg, decorations }, index) => (
        <span key={index} style={{ color: themeColor(fg), fontWeight: decorations.includes('bold') ? 'bold' : '' }}>
          {content}
        </span>
      ))}
    </>
  )
}

/** Mixed with the text's colour for contrast, as VS Code's terminal also adjusts its palette. */
function themeColor(colorClass: string | null): string {
  const name = COLOR_CLASS.exec(colorClass ?? '')?.[1]?.replace(/^./, (initial) => initial.toUpperCase())
  return name ? `color-mix(in srgb, var(--vscode-terminal-ansi${name}) 55%, currentcolor)` : ''
}
