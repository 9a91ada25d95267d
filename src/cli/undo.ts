import { describeUndoing, undoOrRedo } from '../wiring/changes'
import type { Local } from '../wiring/local'
import { logOf } from './chat'
import type { Flags } from './options'
import { printAside, printJson, printOut } from './print'

/** Exits with 1 if anything had to be left as it is. */
export async function undoCommand(verb: 'undo' | 'redo', id: string, local: Local, { json }: Flags): Promise<number> {
  const session = local.openSession(logOf(local, id))
  try {
    const undoing = await undoOrRedo(session.undo, verb)
    const { changed, left } = undoing
    const { done, caveats } = describeUndoing(undoing, local.config.root)
    if (json) printJson({ sessionId: session.id, changed, left })
    else printOut(`${done}\n`)
    for (const caveat of caveats) printAside(caveat)
    return left.length > 0 ? 1 : 0
  } finally {
    await session.close()
  }
}
