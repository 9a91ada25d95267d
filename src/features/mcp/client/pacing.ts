/** Keeps a server that notifies without pause from keeping Tiller busy. */
import { setTimeout as sleep } from 'node:timers/promises'

const MIN_PAUSE_MS = 250
const MAX_PAUSE_MS = 60_000

/**
 * Gives a function that asks for a refresh. Requests during one, or during the pause after it, make one more between them.
 * The pause doubles while `refresh` finds no change, since some servers notify after every listing.
 */
export function coalesced(refresh: () => Promise<boolean>, signal: AbortSignal): () => void {
  let isDirty = false
  let isBusy = false
  async function drain(): Promise<void> {
    isBusy = true
    for (let pause = 0; isDirty && !signal.aborted; ) {
      isDirty = false
      const hasChanged = await refresh()
      pause = hasChanged ? MIN_PAUSE_MS : Math.min(MAX_PAUSE_MS, 2 * pause || MIN_PAUSE_MS)
      await sleep(pause, undefined, { signal, ref: false }).catch(() => undefined)
    }
    isBusy = false
  }
  return () => {
    isDirty = true
    if (!isBusy) void drain()
  }
}

/** Passes on the first value at once, and then the latest of each interval, until it is stopped. */
export function throttled<T>(ms: number, take: (value: T) => void): { push(value: T): void; stop(): void } {
  let timer: NodeJS.Timeout | undefined
  let waiting: T | undefined
  function flush(): void {
    timer = waiting === undefined ? undefined : setTimeout(flush, ms)
    if (waiting !== undefined) take(waiting)
    waiting = undefined
  }
  return {
    push(value): void {
      waiting = value
      if (!timer) flush()
    },
    stop: () => clearTimeout(timer),
  }
}
