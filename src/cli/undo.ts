import { shortPath } from '../core/paths'
import { oneLine, plural } from '../core/text'
import type { Report, Undo } from '../features/undo'
import type { Config } from '../node/config'
import { realPath } from '../node/real-path'
import { openHere } from './open'
import type { Flags } from './options'
import { printAside, printJson, printOut } from './print'

/** Exits with 1 if anything had to be left as it is. */
export async function undoOrRedo(verb: 'undo' | 'redo', id: string, config: Config, { json }: Flags): Promise<number> {
  const session = openHere(config, { id })
  try {
    const [what, { changed, left }] =
      verb === 'undo' ? await undoLastTurn(session.undo) : ['Redid it', await session.undo.redo()]
    const name = (path: string): string => shortPath([realPath(config.root)], path)
    if (json) printJson({ sessionId: id, changed, left })
    else
      printOut(
        `${what}, which changed ${plural(changed.length, 'file')}.\n${changed.map((path) => `  ${name(path)}\n`).join('')}`,
      )
    for (const { path, reason } of left) printAside(`Left as it is: ${name(path)}. ${reason}`)
    return left.length > 0 ? 1 : 0
  } finally {
    await session.close()
  }
}

async function undoLastTurn(undo: Undo): Promise<[string, Report]> {
  const last = undo.lastTurn()
  if (!last) throw new Error('That chat has no turn to undo.')
  const { message, reversals } = await undo.preview(last)
  if (reversals.some(({ ranGit }) => ranGit))
    printAside('The turn ran git. Commits, branches and stashes stay as they are.')
  return [`Undid the turn "${oneLine(message, 60)}"`, await undo.rewind(last, 'both')]
}
