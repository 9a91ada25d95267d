import type { Adaptation, Dialect, Sent } from '../dialect'

/** The API needs a cap. A model that allows less says how much. */
export const DEFAULT_MAX_TOKENS = 32_000

const UNBOUND = /bound to a different conversation|invalid .?(signature|data).? in .?(redacted_)?thinking/i
const NOT_ADAPTIVE = /adaptive thinking is not supported|tag 'adaptive'/i
const MOST_TOKENS = /max_tokens: \d+ > (\d+)/

export function adaptMessages(dialect: Dialect, complaint: string, sent: Sent): Adaptation | undefined {
  if (UNBOUND.test(complaint)) {
    // Thinking is signed against all that came before it, which a compaction changes. Later thinking is good again.
    const replays = sent.messages.flatMap((message) =>
      message.role === 'assistant' && message.replay ? [message.replay.data] : [],
    )
    const unbound = new Set([...(dialect.unbound ?? []), ...replays])
    return unbound.size > (dialect.unbound?.size ?? 0) ? { dialect: { ...dialect, unbound } } : undefined
  }
  if (NOT_ADAPTIVE.test(complaint) && !dialect.budgetsThinking)
    return { dialect: { ...dialect, budgetsThinking: true } }
  const mostTokens = Number(MOST_TOKENS.exec(complaint)?.[1])
  return mostTokens < Number(sent.parameters.max_tokens) ? { dialect: { ...dialect, mostTokens } } : undefined
}
