/** Reads the Markdown of replies, for both formats. */
import { runInNewContext } from 'node:vm'
import type { MarkedToken, Token } from 'marked'
import type { Part } from './format'

/** Some Markdown takes minutes to parse, and a server is given it by others. */
const PATIENCE_MS = 2000
const DEEPEST_NESTING = 40
const MOST_GROWTH = 10
const CELL_WEIGHT = '<td></td>'.length

/** Gives the tokens of each reply, in which HTML is text. A reply that has none is to be shown as it was written. */
export async function readReplies(parts: Part[]): Promise<Map<Part, Token[]>> {
  const { Marked } = await import('marked')
  const marked = new Marked({ tokenizer: { html: () => undefined, tag: () => undefined } })
  const replies = new Map<Part, Token[]>()
  function read(): void {
    for (const part of parts) {
      if (part.type !== 'reply') continue
      const tokens = marked.lexer(part.text)
      if (weightOf(tokens, DEEPEST_NESTING) <= part.text.length * MOST_GROWTH) replies.set(part, tokens)
    }
  }
  try {
    runInNewContext('read()', { read }, { timeout: PATIENCE_MS })
  } catch {
    // Out of time or of stack. The rest stay plain.
  }
  return replies
}

/** Roughly what the tokens grow into. One long address can serve many links, and short rows are padded with cells. */
function weightOf(tokens: Token[], room: number): number {
  if (room === 0) return Number.POSITIVE_INFINITY
  return (tokens as MarkedToken[]).reduce((sum, token) => {
    const cells = token.type === 'table' ? token.header.length * token.rows.length : 0
    const address = 'href' in token ? token.href.length : 0
    return sum + cells * CELL_WEIGHT + address + weightOf(childrenOf(token), room - 1)
  }, 0)
}

function childrenOf(token: MarkedToken): Token[] {
  if (token.type === 'table') return [token.header, ...token.rows].flat().flatMap((cell) => cell.tokens)
  return token.type === 'list' ? token.items : ('tokens' in token && token.tokens) || []
}

/** The address, if it is one that may be a link. */
export function webAddress(href: string): string | undefined {
  return /^https?:\/\//i.test(href) && URL.canParse(href) ? new URL(href).href : undefined
}
