/** Scripts that drive many agents through fixed phases. docs/workflows.md has the rules. */
import { randomUUID } from 'node:crypto'
import { type Feature, Refusal, type SlashCommand } from '../../core/feature'
import { asMarkdown, messageOf } from '../../core/text'
import type { Turn } from '../../core/thread'
import { parseJsonc } from '../../node/settings-file'
import type { QueuedPrompt, WorkflowRun } from '../../protocol/entries'
import { loadWorkflow, type Workflow } from './catalogue'
import type { Host } from './host'
import { descendants, readLedger, readWritten } from './ledger'

export { findWorkflows } from './catalogue'
export type { Host, Site } from './host'

const USAGE = 'Use /workflow list, run NAME [ARGUMENTS], resume, merge BRANCH or discard BRANCH.'

export function workflows(host: Host): { feature: Feature; refresh(): Promise<Workflow[]> } {
  let known: Workflow[] = []
  let latest: WorkflowRun | undefined
  /** Nothing has been said since the latest run, so a retry means that run. */
  let isLast = false

  async function refresh(): Promise<Workflow[]> {
    known = await host.find()
    return known
  }

  async function start(turn: Turn, name: string, argument: string, prompt: QueuedPrompt): Promise<undefined> {
    const script = await loadWorkflow(known, name).catch(refuse)
    const args = await parseArgs(argument).catch(refuse)
    const id = randomUUID().slice(0, 8)
    turn.emit({ type: 'user', id: prompt.id, text: `/${script.name} ${argument}`.trim() })
    const agents = { running: 0, done: 0, failed: 0 }
    const state: WorkflowRun = {
      id,
      name: script.name,
      args,
      state: 'running',
      phases: [],
      agents,
      spent: { tokens: 0 },
    }
    await (await import('./attempt')).attempt(host, turn, script, state, false)
  }

  async function resume(turn: Turn): Promise<undefined> {
    const run = latest
    if (!run || run.state === 'done') throw new Refusal('This chat has no unfinished workflow.')
    const script = await loadWorkflow(known, run.name).catch(refuse)
    await (await import('./attempt')).attempt(host, turn, script, run, true)
  }

  /** For a worktree that a run has left. */
  async function settle(turn: Turn, verb: 'merge' | 'discard', given: string): Promise<undefined> {
    const slug = given.replace(/^tiller\//, '')
    const run = turn.history().findLast((entry) => entry.type === 'workflow' && entry.run.kept?.includes(slug))
    if (run?.type !== 'workflow') throw new Refusal(`No workflow of this chat has left a branch "${given}".`)
    const worktree = await host.worktree(slug)
    if (verb === 'merge') {
      turn.emit({ type: 'user', id: randomUUID(), text: `Merge ${worktree.branch}` })
      const { mergeStep } = await import('./merge')
      const { merged, files } = await mergeStep({ ...turn, byUser: true }, worktree, {
        message: `Work of the ${run.run.name} workflow`,
      })
      if (!merged)
        throw new Error(
          `Nothing was merged, because of conflicts in ${files.join(', ')}. The work is in ${worktree.path}.`,
        )
    }
    const left = await (await import('./trees')).stillThere(host, readLedger(run.run.id, turn.history()))
    const nested = descendants(left, slug)
    if (verb === 'merge' && nested.length > 0) {
      const text = `${worktree.branch} is merged. It stays until you discard it, with the worktrees made from it.`
      return void turn.emit({ type: 'notice', level: 'info', text })
    }
    for (const each of nested) await each.worktree.remove({ discard: true })
    const written = [...readWritten(run.run.id, turn.history())]
    const reason = await worktree.remove({ discard: verb === 'discard', written })
    if (reason)
      return void turn.emit({
        type: 'notice',
        level: 'warning',
        text: `${worktree.path} stays until you discard it. ${reason}`,
      })
    if (latest) turn.emit({ type: 'workflow', run: { ...latest, kept: latest.kept?.filter((each) => each !== slug) } })
  }

  async function manage(argument: string, turn: Turn, prompt: QueuedPrompt): Promise<undefined> {
    const [, word = '', name = '', rest = ''] = /^(\S*)\s*(\S*)\s*(.*)$/s.exec(argument) ?? []
    const verb = word.toLowerCase()
    if (verb === 'run' && name) return start(turn, name, rest, prompt)
    if (verb === 'resume') return resume(turn)
    if ((verb === 'merge' || verb === 'discard') && name) return settle(turn, verb, name)
    if (verb !== '' && verb !== 'list') throw new Refusal(USAGE)
    const line = ({ name, description, problem }: Workflow): string =>
      `- /${name}: ${asMarkdown(problem ?? description)}`
    turn.emit({ type: 'report', text: known.map(line).join('\n') })
  }

  const feature: Feature = {
    get commands(): SlashCommand[] {
      const own = known.map(
        ({ name, description }): SlashCommand => ({
          name,
          description,
          unlisted: true,
          run: (argument, turn, prompt) => start(turn, name, argument, prompt),
        }),
      )
      return [{ name: 'workflow', description: 'List workflows, or resume the last', run: manage }, ...own]
    },
    apply(entry): void {
      if (entry.type === 'workflow')
        [latest, isLast] = [entry.run, entry.run.state !== 'done' && (isLast || entry.run.state === 'running')]
      if (entry.type === 'user' || entry.type === 'rewind') isLast = false
    },
    // An ordinary message has no use for them.
    beforeTurn: async (_, prompt) =>
      void ((prompt ? prompt.text.trimStart().startsWith('/') : isLast) && (await refresh())),
    retry: (turn) => (isLast ? resume(turn) : undefined),
  }
  return { feature, refresh }
}

/** An object if it is JSON, and otherwise the text. */
const parseArgs = async (argument: string): Promise<unknown> =>
  /^\{/.test(argument) ? parseJsonc('The arguments', argument) : argument

function refuse(error: unknown): never {
  throw new Refusal(messageOf(error))
}
