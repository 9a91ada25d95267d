/** `/undo`, `/redo` and `/diff`, for the front ends that answer them in words. */
import { diffView } from '../core/diff'
import { decode } from '../core/encoding'
import { locate, shortPath } from '../core/paths'
import { oneLine, plural } from '../core/text'
import type { Report, Undo } from '../features/undo'
import type { FileState } from '../features/undo/file-state'
import { without } from '../features/undo/trail'
import { realPath } from '../node/real-path'
import type { View } from '../protocol/steps'

export const NO_CHANGES = 'Tiller has no changes to show in this chat.'

export interface Undoing extends Report {
  what: string
  ranGit?: boolean
}

export async function undoOrRedo(undo: Undo, verb: 'undo' | 'redo'): Promise<Undoing> {
  if (verb === 'redo') return { what: 'Redid it', ...(await undo.redo()) }
  const last = undo.lastTurn()
  if (!last) throw new Error('That chat has no turn to undo.')
  return rewindTo(undo, last)
}

export async function rewindTo(undo: Undo, id: string, what?: string): Promise<Undoing> {
  const { message, reversals } = await undo.preview(id)
  const ranGit = reversals.some((reversal) => reversal.ranGit)
  return { what: what ?? `Undid the turn "${oneLine(message, 60)}"`, ranGit, ...(await undo.rewind(id, 'both')) }
}

export function describeUndoing(
  { what, changed, left, ranGit }: Undoing,
  root: string,
): { done: string; caveats: string[] } {
  const name = (path: string): string => shortPath([realPath(root)], path)
  return {
    done: [
      `${what}, which changed ${plural(changed.length, 'file')}.`,
      ...changed.map((path) => `  ${name(path)}`),
    ].join('\n'),
    caveats: [
      ...(ranGit ? ['The turn ran git. Commits, branches and stashes stay as they are.'] : []),
      ...left.map(({ path, reason }) => `Left as it is: ${name(path)}. ${reason}`),
    ],
  }
}

/** One for each file that Tiller has changed. Only text has a view. */
export async function diffsOf(undo: Undo, root: string): Promise<{ title: string; view?: View }[]> {
  const textOf = async (state?: FileState): Promise<string | undefined> =>
    state ? (await decode(state.bytes))?.text : ''
  const diffs = []
  for (const path of undo.paths().sort()) {
    const trail = await undo.review(path)
    if (!trail) continue
    const location = locate([realPath(root)], path)
    const [before, after] = [await textOf(without(trail, trail.marks).state), await textOf(trail.state)]
    const view = before === undefined || after === undefined ? undefined : diffView(location, before, after)
    const title = `${location.label} ${view ? `+${view.added} −${view.removed}` : '(not text)'}`
    diffs.push({ title, view: view?.patch ? view : undefined })
  }
  return diffs
}
