import { shortPath } from '../core/paths'
import { oneLine, plural } from '../core/text'
import type { Report, Undo } from '../features/undo'
import { realPath } from '../node/real-path'
import type { Local } from '../wiring/local'
import { logOf } from './chat'
import type { Flags } from './options'
import { printAside, printJson, printOut } from './print'

export interface Undoing extends Report {
  what: string
  ranGit?: boolean
}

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
