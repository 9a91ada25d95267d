import type { Turn } from '../thread'
import { fixedTokens } from '../tokens'

/** For a model whose window cannot be found out. If it is smaller, the first overflow says so. */
const ASSUMED_WINDOW = 128_000
/** No window is taken to be smaller on the strength of an error alone. */
const LEAST_WINDOW = 4096

/** In estimated tokens. */
export interface Space {
  window: number
  /** The system prompt and the tools. */
  fixed: number
  /** What they leave for the conversation. */
  room: number
}

export async function measureSpace(turn: Turn): Promise<Space> {
  const model = turn.model()
  const { prefix, density } = turn.conversation
  const stated = await model.contextWindow()
  const found = turn.limits.get(model)
  const window = Math.floor(Math.min((stated ?? ASSUMED_WINDOW) / density, found ?? Number.POSITIVE_INFINITY))
  const fixed = prefix ? fixedTokens(prefix) : 0
  return { window, fixed, room: window - fixed }
}

/** The server has shown that it takes no more than this, whatever it says of itself. */
export function noteLimit({ limits, model }: Turn, tokens: number): void {
  limits.set(model(), Math.max(LEAST_WINDOW, Math.min(tokens, limits.get(model()) ?? tokens)))
}
