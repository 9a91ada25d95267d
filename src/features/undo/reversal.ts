/** Works out how to take a file's changes back, and does it. */
import { messageOf } from '../../core/text'
import type { Workspace } from '../../core/workspace'
import type { FileChange } from '../../protocol/entries'
import type { Hunk } from '../../protocol/steps'
import { type Current, type FileState, readCurrent, removeEmptyFolders, restore, sameState } from './file-state'
import type { Mark } from './marks'
import type { Happening } from './timeline'
import { follow, type Trail, without } from './trail'
import type { Versions } from './versions'

/** How one file would be undone. */
export interface Reversal {
  path: string
  current: Current
  target: FileState | undefined
  hunks: Hunk[]
  /** The lines, from 1, of the changes that stay because the user has worked on them too. */
  conflicts: number[]
  /** It changed while a command ran, so another program may have had a part in it. */
  duringCommand: boolean
  madeFolder?: string
}

/** A file that is left as it is, wholly or in part. */
export interface Left {
  path: string
  reason: string
}

export interface Plan {
  reversals: Reversal[]
  left: Left[]
}

export const changesFile = ({ current, target }: Reversal): boolean => !sameState(current.state, target)

const undisputed = ({ marks }: Trail): Mark[] => marks.filter((mark) => !mark.conflict)

export async function planReversals(
  workspace: Workspace,
  files: Iterable<[string, Happening[]]>,
  trailOf: (path: string, happenings: Happening[]) => Trail,
  choose = undisputed,
): Promise<Plan> {
  const plan: Plan = { reversals: [], left: [] }
  for (const [path, happenings] of files) {
    try {
      const current = await readCurrent(workspace, path)
      const trail = follow(trailOf(path, happenings), current.state, 'user')
      const marks = choose(trail)
      const { state: target, hunks } = without(trail, marks)
      const changes = happenings.filter((happening) => happening.kind === 'change')
      const conflicts =
        choose === undisputed ? trail.marks.filter((mark) => mark.conflict).map(({ start }) => start + 1) : []
      const duringCommand = changes.some((change) => change.duringCommand)
      const reversal = {
        path,
        current,
        target,
        hunks,
        conflicts,
        duringCommand,
        madeFolder: changes[0]?.change.madeFolder,
      }
      if (changesFile(reversal)) plan.reversals.push(reversal)
      if (conflicts.length > 0)
        plan.left.push({ path, reason: `You have changed the same lines since (line ${conflicts.join(', ')}).` })
    } catch (error) {
      plan.left.push({ path, reason: messageOf(error) })
    }
  }
  return plan
}

/** Each file is copied before it is touched, so nothing that this overwrites is lost. */
export async function carryOut(
  workspace: Workspace,
  versions: Versions,
  plan: Plan,
): Promise<{ files: FileChange[]; left: Left[] }> {
  const files: FileChange[] = []
  const left = [...plan.left]
  // Deletions come first, since a file may have to go where a folder now is.
  const ordered = plan.reversals.toSorted((a, b) => Number(a.target !== undefined) - Number(b.target !== undefined))
  for (const { path, current, target, hunks, madeFolder } of ordered) {
    try {
      const change = { path, before: versions.save(current.state), after: versions.save(target), hunks }
      await restore(workspace, path, current, target)
      files.push(change)
      if (!target && madeFolder) removeEmptyFolders(path, madeFolder)
    } catch (error) {
      left.push({ path, reason: messageOf(error) })
    }
  }
  return { files, left }
}
