import type { MarkedToken, Token } from 'marked'
import { lex, renderBlocks } from './markdown'
import { safe } from './style'

/** A reply that is still arriving. Printed lines cannot be changed, so it gives out only those that are final. */
export class MarkdownStream {
  /** The whole lines of the blocks that are still open. */
  private source = ''
  /** Made safe only once it is whole, since a control sequence may be split across deltas. */
  private line = ''
  /** How many lines of the open blocks have been given out. */
  private given = 0

  constructor(private readonly width: number) {}

  add(delta: string): void {
    this.line += delta
  }

  /** The lines that have become final. */
  take(): string[] {
    const end = this.line.lastIndexOf('\n') + 1
    if (end === 0) return []
    this.source += safe(this.line.slice(0, end))
    this.line = this.line.slice(end)

    const tokens = lex(this.source)
    const last = tokens.findLastIndex(({ type }) => type !== 'space')
    if (last < 0) return []
    const closed = tokens.slice(0, last)
    const done = renderBlocks(closed, this.width)
    const lines = [...done, ...renderBlocks(finalPart(tokens[last] as MarkedToken), this.width)].slice(this.given)
    this.given += lines.length
    // Closed blocks are not parsed again, so a long reply takes linear time.
    const raw = closed.map((token) => token.raw).join('')
    if (this.source.startsWith(raw)) {
      this.source = this.source.slice(raw.length)
      this.given -= done.length
    }
    return lines
  }

  /** All the others, as they look so far. */
  rest(): string[] {
    return renderBlocks(lex(this.source + safe(this.line)), this.width).slice(this.given)
  }
}

function finalPart(token: MarkedToken): Token[] {
  if (token.type === 'list' && token.items.length > 1) return [{ ...token, items: token.items.slice(0, -1) }]
  return token.type === 'code' && token.text.trim() ? [{ ...token, text: token.text.trimEnd() }] : []
}
