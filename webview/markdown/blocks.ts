/** Splits Markdown into the HTML of its top-level blocks, so that a growing text is parsed only at its end. */
import { Marked, type Token } from 'marked'

const marked = new Marked({
  gfm: true,
  breaks: true,
  // With no tokenizer for it, raw HTML is ordinary text and gets escaped.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image({ tokens }) {
      return `<em>[image${tokens.length > 0 ? ': ' : ''}${this.parser.parseInline(tokens)}]</em>`
    },
    checkbox: ({ checked }) => `<span class="checkbox">${checked ? '☑' : '☐'}</span> `,
  },
})

export interface Blocks {
  html: string[]
  /** The start of the source that later text can no longer change, and how many blocks it makes. */
  settled: { source: string; blocks: number }
}

export const NO_BLOCKS: Blocks = { html: [], settled: { source: '', blocks: 0 } }

const isVisible = (token: Token): boolean => token.type !== 'space' && token.type !== 'def'

/** Reuses what `before` had settled, if `text` extends it. */
export function parseBlocks(text: string, before: Blocks = NO_BLOCKS): Blocks {
  const source = text.replaceAll('\r\n', '\n')
  const settled = { ...(source.startsWith(before.settled.source) ? before : NO_BLOCKS).settled }
  const tokens = marked.lexer(source.slice(settled.source.length))
  const visible = tokens.filter(isVisible)
  const html = [...before.html.slice(0, settled.blocks), ...visible.map((token) => marked.parser([token]))]

  // The last two blocks stay open: a paragraph "2" may yet become "2.", and join the list above it.
  const firstOpen = visible.at(-2) ?? tokens[0]
  for (const token of tokens) {
    if (token === firstOpen || !source.startsWith(token.raw, settled.source.length)) break
    settled.source += token.raw
    if (isVisible(token)) settled.blocks++
  }
  return { html, settled }
}
