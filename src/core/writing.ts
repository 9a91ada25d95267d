import { type TextFile, type Write, writeText } from './files'
import type { Turn } from './thread'

/** Writes as `writeText` does, in sight of the features, which is how undo comes to record it. */
export async function writeObserved(
  turn: Turn,
  path: string,
  file: TextFile | undefined,
  text: string,
): Promise<Write> {
  const { workspace, features } = turn
  function writeBytes(target: string, after: Uint8Array): Promise<void> {
    for (const feature of features) feature.beforeWrite?.({ path, before: file?.disk?.bytes, after }, turn)
    // Nothing is written once the chat can no longer record it.
    turn.signal.throwIfAborted()
    return workspace.writeBytes(target, after)
  }
  const written = await writeText({ ...workspace, writeBytes }, path, file, text)
  for (const feature of features) feature.afterWrite?.(written, turn)
  return written
}
