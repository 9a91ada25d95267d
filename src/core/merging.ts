/** What surrounds the merge of a worktree into the user's own folder. */
import type { SessionEvent } from '../protocol/events'
import { runSurrounded } from './calls'
import { shortPath } from './paths'
import { authorize } from './permissions'
import { parseCommand } from './shell'
import type { Turn } from './thread'
import type { Result } from './tool'

/** Resolves if the files may be changed, as edits of them would be. */
export type Permit = (paths: string[]) => Promise<void>

/** Runs it as a command, so that undo records it. Only permitted files count: the user may edit others while asked. */
export async function mergeForUser<R extends Result>(
  turn: Turn,
  title: string,
  merge: (permit: Permit) => Promise<R>,
): Promise<R> {
  const { workspace } = turn
  const name = (path: string): string => shortPath(workspace.roots, path)
  const permitted = new Set<string>()

  async function permit(writes: string[]): Promise<void> {
    const unsaved = await workspace.editor?.unsaved()
    for (const path of unsaved?.size ? writes : [])
      if (unsaved?.has(await workspace.realPath(path)))
        throw new Error(`${name(path)} has unsaved changes, so nothing was merged. It must be saved first.`)
    await authorize(
      turn,
      { action: 'merge', subject: title },
      { effects: { writes }, preview: async () => ({ type: 'text', text: writes.map(name).join('\n') }) },
    )
    turn.signal.throwIfAborted()
    for (const path of writes) permitted.add(path)
  }

  const emit = (event: SessionEvent): void =>
    turn.emit(
      event.type === 'changed' ? { ...event, files: event.files.filter(({ path }) => permitted.has(path)) } : event,
    )
  const command = await parseCommand('git merge', workspace.roots[0], 'posix')
  return (await runSurrounded({ ...turn, emit }, { effects: { command }, run: () => merge(permit) })) as R
}
