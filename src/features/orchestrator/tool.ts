import { randomUUID } from 'node:crypto'
import * as z from 'zod/mini'
import { oneLine } from '../../core/text'
import type { Turn } from '../../core/thread'
import { defineTool, type Result, type Tool } from '../../core/tool'
import { type Child, isActive, isSettled } from '../../protocol/entries'
import type { StepLabel } from '../../protocol/steps'
import type { Children } from './children'
import type { Host } from './host'
import { merge } from './merge'
import { filesText } from './news'

/** Each has a worktree, and a model that creates them without end would fill the disk. */
const MAX_UNMERGED = 50

const Arguments = z.object({
  action: z.enum(['create', 'list', 'send', 'cancel', 'merge']),
  task: z.optional(z.string()),
  title: z.optional(z.string()),
  mode: z.optional(z.string()),
  model: z.optional(z.string()),
  id: z.optional(z.string()),
  message: z.optional(z.string()),
})
type Arguments = z.infer<typeof Arguments>

const titleOf = ({ title, task = '' }: Partial<Arguments>): string =>
  oneLine(title?.trim() || (task.trim().split('\n', 1)[0] ?? ''), 60)

/** Readable, fit to name a branch and a folder, and unlike any other chat's. */
function newId(title: string): string {
  const words = title
    .normalize('NFKD')
    .toLowerCase()
    .match(/[a-z\d]{1,12}/g) ?? ['task']
  return [...words.slice(0, 3), randomUUID().slice(0, 5)].join('-')
}

export function listing(children: Child[]): string {
  const line = ({ id, mode, state, title, detail, files }: Child): string =>
    [`${id} (${mode}, ${state}) ${title}`, detail, files.length > 0 && `Changed: ${filesText(files)}`]
      .filter(Boolean)
      .join('. ')
  return children.map(line).join('\n') || 'There are no children.'
}

export function sessionTool(children: Children, host: Host): Tool {
  const { roster } = children

  async function create(args: Arguments, { workspace }: Turn): Promise<Result> {
    const task = args.task?.trim()
    if (!task) throw new Error('Give the task.')
    const [mode, modes] = [args.mode?.trim().toLowerCase() || 'build', host.modes().map(({ name }) => name)]
    if (!modes.includes(mode)) throw new Error(`The mode of a child is one of: ${modes.join(', ')}.`)
    if (roster.all.filter((child) => !isSettled(child)).length >= MAX_UNMERGED)
      throw new Error(`There are ${MAX_UNMERGED} children already. Merge some first.`)
    const title = titleOf(args)
    const id = newId(title)
    const branch = (await host.hasRepository()) ? (await host.worktree(id)).branch : undefined
    children.create({ id, title, mode, model: args.model?.trim() || undefined, branch }, task)
    const isQueued = roster.get(id).state === 'queued'
    const remarks = [
      isQueued && 'It is queued.',
      !branch && "The folder is not in git, so it works on the user's own files, and children that write take turns.",
      branch && (await workspace.editor?.unsaved())?.size && 'It does not have what the user has yet to save.',
    ].filter(Boolean)
    return {
      text: [`Started ${id}.`, ...remarks].join(' '),
      facts: [mode, ...(branch ? [] : ['no git, so no worktree'])],
    }
  }

  async function run(args: Arguments, turn: Turn): Promise<Result> {
    const { action } = args
    if (action === 'list') {
      const text = listing(roster.all)
      const advice = roster.all.some(isActive) ? '\nEnd your turn to wait. You are woken when one ends.' : ''
      return { text: text + advice, view: { type: 'text', text } }
    }
    const refusal = action === 'cancel' ? undefined : host.refusal(turn.byUser === true)
    if (refusal) throw new Error(refusal)
    if (action === 'create') return create(args, turn)
    const { id } = roster.get(args.id ?? '')
    if (action === 'merge') return merge(id, children, host, turn)
    if (action === 'cancel') return children.cancel(id).then(() => ({ text: 'Stopped. Its work is kept.' }))
    const message = (args.message ?? args.task)?.trim()
    if (!message) throw new Error('Give the message.')
    children.send(id, message)
    return { text: 'Sent.', view: { type: 'text', text: message } }
  }

  function label(args: Partial<Arguments>): StepLabel {
    const subject = roster.all.find(({ id }) => id === args.id)?.title ?? oneLine(args.id ?? '', 60)
    if (args.action === 'list') return { action: 'read', subject: 'the board' }
    if (args.action === 'send') return { action: 'message', subject }
    if (args.action === 'cancel') return { action: 'stop', subject }
    return args.action === 'merge' ? { action: 'merge', subject } : { action: 'delegate', subject: titleOf(args) }
  }

  return defineTool({
    name: 'session',
    unlisted: true,
    mainThreadOnly: true,
    description:
      'In orchestrator mode, manages child sessions. create (task, title, mode?) starts one in the background, ' +
      'in its own git worktree. send (id, message) steers or resumes one. merge (id) brings its work back.',
    schema: Arguments,
    label,
    prepare: (args, context) => ({ effects: { exclusive: true }, run: () => run(args, context) }),
  })
}
