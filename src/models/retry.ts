import { setTimeout as sleep } from 'node:timers/promises'
import type { ModelEvent } from '../core/model'
import { Failure } from './errors'

const ATTEMPTS = 5
/** A server that asks for a longer wait is better reported than waited for. */
const LONGEST_WAIT_MS = 120_000

/** Runs `send` again after each failure that may pass, waiting twice as long each time, or as the server asks. */
export async function withRetries<T>(
  send: () => Promise<T>,
  firstDelayMs: number,
  signal: AbortSignal,
  onEvent: (event: ModelEvent) => void,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send()
    } catch (error) {
      signal.throwIfAborted()
      if (!(error instanceof Failure && error.details.retry) || attempt === ATTEMPTS) throw error
      // The jitter keeps sub-agents that failed together from coming back together.
      const backOff = firstDelayMs * 2 ** (attempt - 1) * (1 + Math.random() / 4)
      const delayMs = Math.round(error.details.retryAfterMs ?? backOff)
      if (delayMs > LONGEST_WAIT_MS) {
        throw new Failure(error.kind, `${error.message} It asks for a wait of ${Math.ceil(delayMs / 60_000)} minutes.`)
      }
      onEvent({ type: 'retry', reason: error.message, delayMs, attempt: attempt + 1, attempts: ATTEMPTS })
      await sleep(delayMs, undefined, { signal }).catch(() => signal.throwIfAborted())
    }
  }
}
