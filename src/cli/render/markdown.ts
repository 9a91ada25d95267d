/** Markdown as lines for a terminal. */
import { Marked, type MarkedToken, type Token, type Tokens } from 'marked'
import { highlight } from './highlight'
import { columns, hang, pad, widthOf, wrap } from './layout'
import { bold, code, dim, italic, plain, safe, struck, underline } from './style'

const GAP = 2

// With no tokenizer for them these are ordinary text, so nothing is hidden, and no line changes one above it.
const none = (): undefined => undefined
const marked = new Marked({ gfm: true, breaks: true, tokenizer: { html: none, tag: none, def: none, lheading: none } })

export const lex = (text: string): Token[] => marked.lexer(text)

/** Each block comes after an empty line. */
export const renderBlocks = (tokens: Token[], width: number): string[] =>
  tokens.flatMap((token) => (token.type === 'space' ? [] : ['', ...block(token as MarkedToken, width)]))

export const renderMarkdown = (text: string): string[] => renderBlocks(lex(safe(text)), columns() - 1)

function block(token: MarkedToken, width: number): string[] {
  switch (token.type) {
    case 'space':
    case 'checkbox':
      return []
    case 'heading':
      return wrap(inline(token.tokens), width).map((line) => bold(token.depth === 1 ? underline(line) : line))
    case 'code':
      // The terminal wraps it, so that a long line is copied whole.
      return highlight(token.text, token.lang?.split(/\s/, 1)[0] ?? '')
        .split('\n')
        .map((line) => `  ${line.replaceAll('\t', '    ')}`)
    case 'blockquote':
      return renderBlocks(token.tokens, width - 2)
        .slice(1)
        .map((line) => dim('│ ') + line)
    case 'list':
      return token.items.flatMap(({ task, checked, tokens }, index) => {
        const bullet = token.ordered ? `${Number(token.start) + index}. ` : '- '
        const marker = task ? `${bullet}[${checked ? 'x' : ' '}] ` : bullet
        const lines = tokens.flatMap((each) => block(each as MarkedToken, width - marker.length))
        return hang(dim(marker), lines.length > 0 ? lines : [''])
      })
    case 'table':
      return table(token, width)
    case 'hr':
      return [dim('─'.repeat(Math.max(3, Math.min(width, 40))))]
    default:
      return wrap(inline([token]), width)
  }
}

const inline = (tokens: Token[]): string => tokens.map((token) => span(token as MarkedToken)).join('')

function span(token: MarkedToken): string {
  switch (token.type) {
    case 'strong':
      return bold(inline(token.tokens))
    case 'em':
      return italic(inline(token.tokens))
    case 'del':
      return struck(inline(token.tokens))
    case 'codespan':
      return code(token.text)
    case 'br':
      return '\n'
    case 'checkbox':
      return ''
    case 'link':
    case 'image':
      // Where it leads is always shown. `safe`, since a character reference may have been decoded.
      return token.href.endsWith(token.text)
        ? underline(safe(token.href))
        : `${inline(token.tokens)} (${underline(safe(token.href))})`
    default:
      return 'tokens' in token && token.tokens ? inline(token.tokens) : 'text' in token ? safe(token.text) : token.raw
  }
}

function table({ header, rows }: Tokens.Table, width: number): string[] {
  const cells = [header, ...rows].map((row) => row.map(({ tokens }) => inline(tokens)))
  const widths = header.map((_, at) => cells.reduce((most, row) => Math.max(most, widthOf(row[at] ?? '')), 0))
  // Narrow columns keep their width, and the wide ones share what is left.
  let room = width - GAP * (header.length - 1)
  for (const [done, [at, wanted]] of [...widths.entries()].sort(([, a], [, b]) => a - b).entries()) {
    const given = Math.min(wanted, Math.max(4, Math.floor(room / (header.length - done))))
    widths[at] = given
    room -= given
  }
  const draw = (row: string[], index: number): string[] => {
    const wrapped = widths.map((each, at) => wrap(row[at] ?? '', each).map(index === 0 ? bold : plain))
    return Array.from({ length: Math.max(...wrapped.map(({ length }) => length)) }, (_, line) =>
      wrapped
        .map((cell, at) => pad(cell[line] ?? '', (widths[at] ?? 0) + GAP))
        .join('')
        .trimEnd(),
    )
  }
  const [head = [], ...body] = cells.map(draw)
  return [...head, dim(widths.map((each) => '─'.repeat(each)).join(' '.repeat(GAP))), ...body.flat()]
}
