import { addAbortListener } from 'node:events'

/** Rejects with the signal's reason, even if the work takes no notice of it. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason))
    work.then(resolve, reject).finally(listener[Symbol.dispose])
  })
}

/** Resolves when the work is done or the time is up. */
export async function waitAtMost(ms: number, work: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined
  const first = Promise.race([
    work,
    new Promise((resolve) => {
      timer = setTimeout(resolve, ms)
    }),
  ])
  await (signal ? unlessAborted(first, signal) : first).finally(() => clearTimeout(timer))
}
