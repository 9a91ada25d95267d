/** Counts prompt tokens, and how many of them a perfect prefix cache would hit. */
import { encode } from 'gpt-tokenizer/encoding/o200k_base'
import { sum } from './figures'

const CACHED_PRICE = 0.1
/** Keys that a provider does not put before the model. */
const ENVELOPE = new Set(['type', 'id', 'index', 'tool_call_id'])

const encoded = new Map()

function tokenize(text) {
  if (!encoded.has(text)) encoded.set(text, encode(text, { disallowedSpecial: new Set() }))
  return encoded.get(text)
}

export const countTokens = (text) => tokenize(text).length

/** A message's text, without JSON's escapes. */
function decode(value) {
  if (value === null || typeof value !== 'object') return String(value ?? '')
  const parts = Object.entries(value).flatMap(([key, inner]) => (ENVELOPE.has(key) ? [] : decode(inner)))
  return parts.filter(Boolean).join('\n')
}

function sharedLength(a, b) {
  const end = a.findIndex((token, index) => token !== b[index])
  return end < 0 ? a.length : end
}

export class Ledger {
  readonly requests: { tokens: number; cached: number }[] = []
  /** A trie of every prompt so far, with a tool or a message on each edge. */
  private readonly seen = new Map()

  /** Gives the usage to report, since agents time their compression by it. */
  add({ tools = [], messages }) {
    let [node, tokens, cached] = [this.seen, 0, 0]
    for (const part of [...tools.map((tool) => JSON.stringify(tool)), ...messages.map(decode)]) {
      const own = tokenize(part)
      tokens += own.length
      if (node.has(part)) cached += own.length
      else {
        cached += Math.max(0, ...[...node.keys()].map((earlier) => sharedLength(own, tokenize(earlier))))
        node.set(part, new Map())
      }
      node = node.get(part)
    }
    this.requests.push({ tokens, cached })
    return { prompt_tokens: tokens, completion_tokens: 10, total_tokens: tokens + 10 }
  }

  get billed() {
    return sum(this.requests.map(({ tokens, cached }) => tokens - cached + CACHED_PRICE * cached))
  }
}
