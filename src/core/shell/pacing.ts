/** Keeps long looks at the disk from freezing the editor, whose extensions share one thread. */
import { setImmediate } from 'node:timers/promises'

const SLICE_MS = 10

/** Work that yields wherever it may be paused. */
export type Work<T> = Generator<void, T, void>

/** Does the work to its end, or until the deadline. */
function advance<T>(work: Work<T>, deadline: number): IteratorResult<void, T> {
  let step = work.next()
  while (!step.done && performance.now() < deadline) step = work.next()
  return step
}

export async function paced<T>(work: Work<T>): Promise<T> {
  for (;;) {
    const step = advance(work, performance.now() + SLICE_MS)
    if (step.done) return step.value
    await setImmediate()
  }
}

class Unfinished extends Error {
  constructor(
    readonly key: string,
    readonly work: Work<unknown>,
  ) {
    super()
  }
}

/** Set only while `withPauses` is in its synchronous `read`, so commands never share it. */
let reading: { results: Map<string, unknown>; spent: number } | undefined

/** Reading a script cannot pause. So it is dropped when its work runs long, and begun again once that is done. */
export async function withPauses<T>(read: () => T): Promise<T> {
  const results = new Map<string, unknown>()
  for (;;) {
    reading = { results, spent: 0 }
    let unfinished: Unfinished
    try {
      return read()
    } catch (error) {
      if (!(error instanceof Unfinished)) throw error
      unfinished = error
    } finally {
      reading = undefined
    }
    await setImmediate()
    results.set(unfinished.key, await paced(unfinished.work))
    await setImmediate()
  }
}

/** For use within `withPauses`. Work with the same inputs is done once. */
export function resultOf<T>(inputs: unknown[], work: Work<T>): T {
  if (!reading) throw new Error('No script is being read.')
  const key = JSON.stringify(inputs)
  if (!reading.results.has(key)) {
    const start = performance.now()
    const step = advance(work, start + SLICE_MS - reading.spent)
    if (!step.done) throw new Unfinished(key, work)
    reading.spent += performance.now() - start
    reading.results.set(key, step.value)
  }
  return reading.results.get(key) as T
}
