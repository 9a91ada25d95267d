import { addAbortListener } from 'node:events'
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

/** What a server has shown that it takes, whatever it says of itself. */
export interface Limit {
  tokens: number
  /** One refusal or one odd count holds only for the turn in which it came. */
  turn?: AbortSignal
}

export async function measureSpace(turn: Turn): Promise<Space> {
  const { prefix, density } = turn.conversation
  const stated = (await statedWindow(turn)) ?? ASSUMED_WINDOW
  const window = Math.floor(Math.min(stated / density, limitOf(turn) ?? stated))
  const fixed = prefix ? fixedTokens(prefix) : 0
  return { window, fixed, room: window - fixed }
}

/** Looking it up can take a request, which must not hold up a stop. */
export async function statedWindow({ model, signal }: Turn): Promise<number | undefined> {
  signal.throwIfAborted()
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason))
    model().contextWindow().then(resolve, reject).finally(listener[Symbol.dispose])
  })
}

export function limitOf({ limits, model, signal }: Turn): number | undefined {
  const limit = limits.get(model())
  return limit && (limit.turn ?? signal) === signal ? limit.tokens : undefined
}

export function noteLimit(turn: Turn, tokens: number, isStated = false): void {
  const lasts = isStated || turn.limits.has(turn.model())
  const least = Math.max(LEAST_WINDOW, Math.min(Math.floor(tokens), limitOf(turn) ?? tokens))
  turn.limits.set(turn.model(), { tokens: least, turn: lasts ? undefined : turn.signal })
}
