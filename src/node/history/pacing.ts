import { setImmediate } from 'node:timers/promises'

const SLICE_MS = 10

/** Long work awaits this often. It lets other work run now and then, and throws once the work is cancelled. */
export type Pause = () => Promise<void> | undefined

export function pacing(signal?: AbortSignal): Pause {
  let since = performance.now()
  return () => {
    signal?.throwIfAborted()
    if (performance.now() - since < SLICE_MS) return undefined
    return setImmediate().then(() => {
      since = performance.now()
    })
  }
}
