import type { Analyzer } from '../../core/search/terms'
import { oneLine } from '../../core/text'

const LENGTH = 200
/** A quick pick shows only the start of a snippet, so the match comes early. */
const LEAD = 30
/** A line, or a piece of a long one. */
const PIECE = /[^\n]{1,160}\S{0,64}/gu

export interface Query {
  terms: string[]
  /** Matches the query as it was typed, whatever the case and the spacing. */
  phrase: RegExp
  analyze: Analyzer
}

/** The part of the text that matches best. Gives nothing if none does, as when two terms share a hash. */
export function snippetOf(text: string, query: Query): string | undefined {
  const at = query.phrase.exec(text)?.index ?? bestPlace(text, query)
  if (at === undefined) return undefined
  const lineStart = text.lastIndexOf('\n', at) + 1
  if (at - lineStart <= LEAD) return oneLine(text.slice(lineStart, at + 2 * LENGTH), LENGTH)
  const lead = text.slice(at - LEAD, at).replace(/^\S*\s|^[\udc00-\udfff]/, '')
  return oneLine(`…${lead}${text.slice(at, at + 2 * LENGTH)}`, LENGTH)
}

function bestPlace(text: string, { terms, analyze }: Query): number | undefined {
  const shared = (part: string): number => {
    const own = analyze(part)
    return terms.filter((term) => own.includes(term)).length
  }
  let best: { piece: string; start: number; count: number } | undefined
  for (const { 0: piece, index: start } of text.matchAll(PIECE)) {
    const count = shared(piece)
    if (count > (best?.count ?? 0)) best = { piece, start, count }
    if (count === terms.length) break
  }
  return best && best.start + ([...best.piece.matchAll(/\S+/g)].find(([word]) => shared(word) > 0)?.index ?? 0)
}
