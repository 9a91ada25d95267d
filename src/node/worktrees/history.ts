/** Builds the commits that a merge adds to the user's branch. */
import type { Checkout } from './checkout'
import type { Plan } from './plan'
import { byPath, combine, diff, identity, overlay, SNAPSHOT_EMAIL, workCommit } from './trees'

/** Older commits are folded into the first of these, so that the repository's lock is not held for long. */
const MOST_REBASED = 30

export interface Commit {
  id: string
  isSnapshot: boolean
  author: NodeJS.ProcessEnv
  message: string
}

/** Oldest first. */
export async function log(git: Checkout, ...range: string[]): Promise<Commit[]> {
  const format = ['--format=%H%n%an%n%ae%n%aI%n%B', '--no-show-signature', '--encoding=UTF-8']
  return (await git.list(['log', '-z', '--reverse', ...format, ...range, '--'])).map((record) => {
    const [id = '', name = '', email = '', date, ...lines] = record.split('\n')
    const author = { ...identity('AUTHOR', name, email), GIT_AUTHOR_DATE: date }
    return { id, isSnapshot: email === SNAPSHOT_EMAIL, author, message: lines.join('\n') }
  })
}

interface Ends {
  /** The user's commit. */
  head?: string
  /** The task's starting point and its last commit. */
  base: string
  tip: string
}

/** Gives the commit that the user's branch moves to. */
export async function buildHistory(git: Checkout, ends: Ends, plan: Plan, message: string): Promise<string> {
  const { head, base, tip } = ends
  const tree = await overlay(git, head ?? git.place.emptyTree, plan.committed)
  if (plan.uncommitted.length || !(await isFreeOfSnapshots(git, ends))) return rebase(git, ends, plan, tree, message)
  const isFastForward = head === base && tree === (await git.find(`${tip}^{tree}`))
  return isFastForward ? tip : workCommit(git, tree, [head, tip], message)
}

async function isFreeOfSnapshots(git: Checkout, { head, base, tip }: Ends): Promise<boolean> {
  if (!head || (await git.run(['merge-base', head, tip], { mayFail: true })) !== base) return false
  return (await log(git, `${head}..${tip}`)).every((commit) => !commit.isSnapshot)
}

/** Repeats the task's commits on the user's, in the files that may be committed. One that does not apply joins the next. */
async function rebase(git: Checkout, ends: Ends, plan: Plan, finalTree: string, message: string): Promise<string> {
  const { head, base, tip } = ends
  const onto = (head && (await git.find(`${head}^{tree}`))) ?? git.place.emptyTree
  const allowed = byPath(plan.committed)
  const treeAt = async (commit: string): Promise<string | undefined> => {
    if (commit === tip) return finalTree
    const merged = await combine(git, base, onto, commit)
    const edits = (await diff(git, onto, merged.tree)).filter(({ path }) => allowed.has(path))
    return merged.conflicts.some((path) => allowed.has(path)) ? undefined : overlay(git, onto, edits)
  }
  const isCommit = await git.find(`${base}^{commit}`).catch(() => undefined)
  const commits = isCommit ? await log(git, '--ancestry-path', '--topo-order', `${base}..${tip}`) : []
  let last = { id: head, tree: onto }
  for (const commit of commits.filter(({ isSnapshot }) => !isSnapshot).slice(-MOST_REBASED)) {
    const tree = await treeAt(commit.id)
    if (tree && tree !== last.tree)
      last = { id: await workCommit(git, tree, [last.id], commit.message, commit.author), tree }
  }
  return last.id && last.tree === finalTree ? last.id : workCommit(git, finalTree, [last.id], message)
}
