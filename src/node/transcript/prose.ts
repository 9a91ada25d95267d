/** Reads the Markdown of replies, for both formats. */
import { runInNewContext } from 'node:vm'
import type { MarkedToken, Token } from 'marked'
import type { Part } from './format'

/** Some Markdown takes minutes to parse, and a server is given it by others. */
const PATIENCE_MS = 2000
const DEEPEST_NESTING = 40

/** Gives the tokens of each reply, in which HTML is text. A reply that has none is to be shown as it was written. */
export async function readReplies(parts: Part[]): Promise<Map<Part, Token[]>> {
  const { Marked } = await import('marked')
  const marked = new Marked({ tokenizer: { html: () => undefined, tag: () => undefined } })
  const replies = new Map<Part, Token[]>()
  function read(): void {
    for (const part of parts) {
      const tokens = part.type === 'reply' && marked.lexer(part.text)
      if (tokens && isShallow(tokens, DEEPEST_NESTING)) replies.set(part, tokens)
    }
  }
  try {
    runInNewContext('read()', { read }, { timeout: PATIENCE_MS })
  } catch {
    // Out of time or of stack. The rest stay plain.
  }
  return replies
}

function isShallow(tokens: Token[], room: number): boolean {
  return room > 0 && (tokens as MarkedToken[]).every((token) => isShallow(childrenOf(token), room - 1))
}

function childrenOf(token: MarkedToken): Token[] {
  if (token.type === 'table') return [token.header, ...token.rows].flat().flatMap((cell) => cell.tokens)
  return token.type === 'list' ? token.items : ('tokens' in token && token.tokens) || []
}

/** The address, if it is one that may be a link. */
export function webAddress(href: string): string | undefined {
  return /^https?:\/\//i.test(href) && URL.canParse(href) ? new URL(href).href : undefined
}
