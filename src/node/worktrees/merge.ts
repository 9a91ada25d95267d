/**
 * Brings a task's work into the user's checkout: first a note of what is about to change, then the files, the index and
 * last the refs. A failure takes the steps back, and after a crash the note lets the next merge finish them.
 */
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { writeFiles } from './files'
import { buildHistory } from './history'
import { type Plan, planMerge, REBASES, readUser, requireIdle, type UserState } from './plan'
import type { Site } from './site'
import { pathsOf, reversed, snapshotCommit, stage, withNewMarkers } from './trees'
import { advance, readWork, tipOf, type Work } from './work'

export type Merge =
  | { kind: 'merged'; committed: string[]; uncommitted: string[]; commit?: string }
  | { kind: 'nothing' }
  | { kind: 'conflict'; files: string[] }

export interface MergeOptions {
  message: string
  /** The only version of the worktree that may be merged. */
  version?: string
  /** Asked before any of these files changes. If it throws, nothing does. */
  permit(absolutePathsInUserTree: string[]): Promise<void>
}

/** Paths in the result start from the top of the checkout. */
export async function merge(site: Site, { message, version, permit }: MergeOptions): Promise<Merge> {
  const { user, own } = site
  requireIdle(own, REBASES)
  const permitted = new Set<string>()
  let last: { inputs: unknown; plan: Plan | { conflicts: string[] } } | undefined

  /** Gives the files to ask about, if there are any. The lock is not held while the user thinks, so it looks afresh. */
  const attempt = async (): Promise<Merge | string[]> => {
    const [work, now] = await Promise.all([readWork(site), readUser(user)])
    if (version && version !== work.tree) throw new Error('The work has changed since it was checked.')
    if (!last || !isDeepStrictEqual(last.inputs, [work, now])) {
      const conflicts = await withNewMarkers(own, work.base, work.tree)
      last = { inputs: [work, now], plan: conflicts.length ? { conflicts } : await planMerge(site, work, now) }
    }
    const { plan } = last
    if ('conflicts' in plan) return { kind: 'conflict', files: plan.conflicts }
    const paths = new Set(pathsOf([...plan.writes, ...plan.committed]))
    const unasked = [...paths].filter((path) => !permitted.has(path))
    return unasked.length ? unasked : carryOut(site, work, now, plan, message)
  }

  for (;;) {
    const outcome = await user.exclusively(attempt)
    if (!Array.isArray(outcome)) return outcome
    await permit(outcome.map((path) => join(user.place.top, path)))
    for (const path of outcome) permitted.add(path)
  }
}

async function carryOut(site: Site, work: Work, { head }: UserState, plan: Plan, message: string): Promise<Merge> {
  const { user, own, refs } = site
  const tip = await tipOf(own, work, message)
  await advance(own, work.head, tip)
  const done = [`update ${refs.base} ${tip}`, `delete ${refs.merging}`]
  if (![plan.writes, plan.committed, plan.uncommitted].some((edits) => edits.length)) {
    await user.updateRefs('merge', done)
    return { kind: 'nothing' }
  }

  const ends = { head, base: work.base, tip }
  const commit = plan.committed.length ? await buildHistory(user, ends, plan, message) : undefined
  const before = await snapshotCommit(user, plan.before, [head], 'Files before the merge')
  const after = await snapshotCommit(user, plan.after, [before], 'Files after the merge')
  await user.updateRefs('merge', [`update ${refs.merging} ${after}`, `update ${refs.beforeMerge} ${before}`])
  await writeFiles(user, plan, async () => {
    if (!commit) return user.updateRefs('merge', done)
    await stage(user, plan.committed)
    await user.updateRefs('merge', [`update HEAD ${commit} ${head ?? ''}`, ...done]).catch(async (error) => {
      await stage(user, plan.committed.map(reversed))
      throw error
    })
    // This only saves the next `git status` some reading, so a busy index is no failure.
    await user.run(['update-index', '-q', '--refresh']).catch(() => undefined)
  })
  return { kind: 'merged', committed: pathsOf(plan.committed), uncommitted: pathsOf(plan.uncommitted), commit }
}
