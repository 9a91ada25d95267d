/** The methods of a script's worktree. */
import * as z from 'zod/mini'
import { tail } from '../../../core/text'
import { mergeStep } from '../merge'
import { Place } from '../trees'
import { handler, options } from './call'

const MAX_DIFF_BYTES = 2_000_000

export const changes = handler([Place, options({ uncommitted: z.boolean() })], async ({ run }, place, which) =>
  (await run.trees.open(place)).worktree.changes(which),
)

export const diff = handler([Place], async ({ run }, place) => {
  const patch = await (await run.trees.open(place)).worktree.patch()
  return patch.length > MAX_DIFF_BYTES ? `[The start of the diff is cut.]\n${tail(patch, MAX_DIFF_BYTES)}` : patch
})

export const commit = handler([Place, z.string()], async ({ run }, place, message) => {
  await (await run.trees.open(place)).worktree.commit(message)
})

export const revert = handler([Place, z.optional(z.array(z.string()))], async ({ run }, place, paths) =>
  (await run.trees.open(place)).worktree.revert(paths),
)

export const version = handler([Place], async ({ run }, place) => (await run.trees.open(place)).worktree.version())

const MergeOptions = options({ version: z.string(), catchUp: z.boolean() })

export const merge = handler(
  [Place, z.string(), MergeOptions],
  async ({ run }, place, message, { version, catchUp }) => {
    const { slug, worktree, isNested } = await run.trees.open(place)
    if (!isNested && !version && run.trees.isEdited(slug))
      throw new Error(`${worktree.branch} was changed while the run was stopped. Check it, and merge it yourself.`)
    const outcome = await mergeStep(run.turn, worktree, { message, version }, isNested)
    if (outcome.merged || !catchUp) return outcome
    const marked = await worktree.catchUp()
    return { merged: false, files: marked.length > 0 ? marked : outcome.files }
  },
)

export const discard = handler([Place], ({ run }, place) => run.trees.discard(place))
