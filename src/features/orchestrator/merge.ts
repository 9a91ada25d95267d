/** Bringing a child's work back, or throwing it away. docs/worktrees.md has the rules. */
import { mergeForUser, type Permit } from '../../core/merging'
import { plural } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { Result } from '../../core/tool'
import { type Child, type Entry, isActive, isSettled } from '../../protocol/entries'
import type { Children } from './children'
import type { Host } from './host'
import { filesText } from './news'

export async function merge(id: string, children: Children, host: Host, turn: Turn): Promise<Result> {
  const { roster } = children
  const child = roster.get(id)
  if (isActive(child)) throw new Error(`${id} is still at work. Wait for its report, or cancel it.`)
  if (isSettled(child)) throw new Error(`${id} has been ${child.state}.`)
  if (!child.branch || !child.root) return { text: 'It has no branch, so there is nothing to merge.' }
  const worktree = await host.worktree(id)

  async function run(mayChange: Permit): Promise<Result> {
    async function permit(paths: string[]): Promise<void> {
      await mayChange(paths)
      if (isActive(roster.get(id))) throw new Error(`${id} is at work again, so nothing was merged.`)
    }
    const outcome = await worktree.merge({ message: child.title, permit })
    if (outcome.kind === 'conflict') {
      const marked = await worktree.catchUp()
      const files = filesText(marked.length > 0 ? marked : outcome.files)
      children.send(
        id,
        `Your work conflicts with what has changed in the project, which is now in your folder too. Resolve the conflicts in ${files}, keeping what both sides meant and leaving no markers. A file without markers, such as a binary one, now has the project's version, and yours is in HEAD^: decide, and say which you kept. Then run the checks.`,
      )
      const text = `Conflict in ${files}. Nothing was merged. The child is resolving it: merge again after its report.`
      return { outcome: 'failed', text, facts: ['conflict, sent back'], view: { type: 'text', text } }
    }
    const kept = isActive(roster.get(id))
      ? 'It is at work again.'
      : await worktree.remove({ written: writtenBy(host.log(id).read()) })
    const { committed = [], uncommitted = [] } = outcome.kind === 'merged' ? outcome : {}
    const lines = [
      outcome.kind === 'nothing' && 'It changed nothing.',
      committed.length > 0 && `Merged and committed: ${filesText(committed)}`,
      uncommitted.length > 0 && `Merged but left uncommitted, with the user's own changes: ${filesText(uncommitted)}`,
      kept && `Its worktree stays, at ${worktree.path}. ${kept}`,
    ]
    const text = lines.filter(Boolean).join('\n')
    if (!isActive(roster.get(id)))
      roster.update(id, {
        state: 'merged',
        detail: lines.findLast(Boolean) || undefined,
        ...cleared(id, host),
        awaited: false,
      })
    const facts = [
      plural(committed.length + uncommitted.length, 'file'),
      ...(uncommitted.length > 0 ? [`${uncommitted.length} uncommitted`] : []),
    ]
    return { text, facts, view: { type: 'text', text } }
  }

  // A server that it left running could write while its work is being committed.
  await children.cancel(id)
  return mergeForUser({ ...turn, policy: host.mergePolicy }, child.title, run)
}

/** Only ever at the user's word. */
export async function discard(id: string, children: Children, host: Host): Promise<void> {
  await children.cancel(id)
  const { branch, title } = children.roster.get(id)
  if (!branch) throw new Error(`"${title}" worked in your own folder. Open it, and undo its changes there.`)
  const kept = await (await host.worktree(id)).remove({ discard: true })
  if (kept) throw new Error(kept)
  const mail = { id: `${id}:${crypto.randomUUID()}`, text: `Child ${id}: the user discarded its work.`, wakes: false }
  children.roster.update(
    id,
    { state: 'discarded', detail: undefined, ...cleared(id, host), pending: undefined, awaited: false },
    mail,
  )
}

const cleared = (id: string, host: Host): Partial<Child> => ({ files: [], settledAt: host.log(id).read().length })

const writtenBy = (entries: Entry[]): string[] =>
  entries.flatMap((entry) => {
    if (entry.type === 'child') return writtenBy([entry.entry])
    return entry.type === 'changed' && entry.by === 'edit' ? entry.files.map(({ path }) => path) : []
  })
