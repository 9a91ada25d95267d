/** What surrounds the merge of a worktree into the user's own folder. */
import type { FileChange } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import { runSurrounded } from './calls'
import { shortPath } from './paths'
import { authorize } from './permissions'
import { parseCommand } from './shell'
import type { Turn } from './thread'
import type { Result } from './tool'

/** The files that each turn's merges may change. */
const permitted = new WeakMap<AbortSignal, Set<string>>()

/** Resolves if the files may be changed, as edits of them would be. */
export async function permitMerge(turn: Turn, title: string, writes: string[]): Promise<void> {
  const { workspace } = turn
  const name = (path: string): string => shortPath(workspace.roots, path)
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
  permitted.set(turn.signal, new Set([...(permitted.get(turn.signal) ?? []), ...writes]))
}

/** Runs it as a command, so that undo records it. Only permitted files count: the user may edit others while asked. */
export async function asGitMerge<R extends Result>(turn: Turn, run: () => Promise<R>): Promise<R> {
  const command = await parseCommand('git merge', turn.workspace.roots[0], 'posix')
  function emit(event: SessionEvent): void {
    const own = ({ path }: FileChange): boolean => permitted.get(turn.signal)?.has(path) === true
    turn.emit(event.type === 'changed' ? { ...event, files: event.files.filter(own) } : event)
  }
  return (await runSurrounded({ ...turn, emit }, { effects: { command }, run })) as R
}
