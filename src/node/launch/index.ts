/** Starts the programs that Tiller runs at every step: shells, git and ripgrep. */
import { addAbortListener } from 'node:events'
import { type Child, type Launch, launchHere, type Program } from './child'

export type { Child, Program } from './child'

/** One for the whole process, since it is the process's size that decides which is best. */
let current: Launch = launchHere

export function launchWith(launch: Launch): void {
  current = launch
}

export const launch: Launch = (program) => current(program)

/** Gives what `read` makes of a program, which is stopped once that is done or the signal fires. */
export async function runProgram<T>(
  program: Program,
  read: (child: Child) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted()
  const child = await launch(program)
  const stopping = signal && addAbortListener(signal, child.stop)
  try {
    return await read(child)
  } catch (error) {
    throw signal?.aborted ? signal.reason : error
  } finally {
    stopping?.[Symbol.dispose]()
    child.stop()
  }
}
