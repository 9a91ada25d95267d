/** Works out how to take a file's changes back, and does it. */
import { existsSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { isInside } from '../../core/paths'
import { messageOf } from '../../core/text'
import type { Workspace } from '../../core/workspace'
import type { FileChange } from '../../protocol/entries'
import type { Hunk } from '../../protocol/steps'
import { type Current, type FileState, readCurrent, removeEmptyFolders, restore, sameState } from './file-state'
import type { Mark } from './marks'
import type { Happening } from './timeline'
import { follow, isClean, type Trail, without } from './trail'
import type { Versions } from './versions'

/** How one file would be undone. */
export interface Reversal {
  path: string
  current: Current
  target: FileState | undefined
  hunks: Hunk[]
  /** It changed while a command ran, so another program may have had a part in it. */
  duringCommand: boolean
  ranGit: boolean
  madeFolder?: string
  movedFrom?: string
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

const changesFile = ({ current, target }: Reversal): boolean => !sameState(current.state, target)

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
      const recorded = trailOf(path, happenings)
      const trail = follow(recorded, current.state, 'user')
      const { state: target, hunks } = without(trail, choose(trail))
      const changes = happenings.filter((happening) => happening.kind === 'change')
      const { madeFolder, movedFrom } = changes[0]?.change ?? {}
      const leave = (reason: string): number => plan.left.push({ path, reason })

      if (recorded.state && !current.state && !isClean(recorded) && recorded.originalMode !== undefined) {
        leave('It has been moved or deleted since.')
      } else if (movedFrom && target && !isClean(trail) && choose === undisputed) {
        leave(`It was moved here from ${basename(movedFrom)}, and you have edited it since.`)
      } else {
        const [duringCommand, ranGit] = [
          changes.some((each) => each.duringCommand),
          changes.some((each) => each.ranGit),
        ]
        const reversal = { path, current, target, hunks, duringCommand, ranGit, madeFolder, movedFrom }
        if (changesFile(reversal)) plan.reversals.push(reversal)
        const lines =
          choose === undisputed ? trail.marks.filter((mark) => mark.conflict).map(({ start }) => start + 1) : []
        if (lines.length > 0) leave(`You have changed the same lines since (line ${lines.join(', ')}).`)
      }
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
  const movedFolders = new Set(plan.reversals.flatMap((reversal) => movedFolder(reversal) ?? []))
  // Deletions come first, since a file may have to go where a folder now is.
  const ordered = plan.reversals.toSorted((a, b) => Number(a.target !== undefined) - Number(b.target !== undefined))
  for (const reversal of ordered) {
    const { path, current, target, hunks } = reversal
    const madeFolder = reversal.madeFolder ?? [...movedFolders].find((folder) => isInside(folder, path))
    try {
      const change = { path, before: versions.save(current.state), after: versions.save(target), hunks }
      await restore(workspace, path, current, target)
      files.push(change)
      if (!target && madeFolder) removeEmptyFolders(path, madeFolder)
    } catch (error) {
      left.push({ path, reason: messageOf(error) })
    }
  }
  for (const path of movedFolders) {
    if (existsSync(path))
      left.push({ path, reason: 'It still has files that undo does not track. Move them back yourself.' })
  }
  return { files, left }
}

/** The folder that a file's own was renamed to, if the old one is gone. */
function movedFolder({ path, movedFrom, target }: Reversal): string | undefined {
  if (!movedFrom || target) return undefined
  let [from, to] = [movedFrom, path]
  while (basename(from) === basename(to) && !existsSync(dirname(from))) [from, to] = [dirname(from), dirname(to)]
  return to === path ? undefined : to
}
