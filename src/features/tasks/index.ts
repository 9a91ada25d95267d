/** The tree of tasks that the model keeps, and the sidebar shows. */
import * as z from 'zod/mini'
import type { Feature, Note } from '../../core/feature'
import { oneLine } from '../../core/text'
import { defineTool, type Result } from '../../core/tool'
import type { Task } from '../../protocol/entries'
import { depthOf, isFinished } from '../../protocol/tasks'

const MAX_TASKS = 200

const Change = z.object({
  id: z.string(),
  title: z.optional(z.string()),
  status: z.optional(z.enum(['open', 'doing', 'blocked', 'done', 'dropped'])),
  after: z.optional(z.array(z.string())),
})

const tasks = defineTool({
  name: 'tasks',
  onDemand: true,
  mainThreadOnly: true,
  description:
    'keep the task list of a long job. set: [{id: "T1" or "T1.1", title?, status?: open|doing|blocked|done|dropped, after?: ids}]',
  schema: z.object({ set: z.array(Change) }),
  label: () => ({ action: 'update', subject: 'the tasks' }),
  prepare: ({ set }, { conversation, emit }) => ({
    effects: { exclusive: true },
    async run(): Promise<Result> {
      const all = withChanges(conversation.work.tasks ?? [], set)
      emit({ type: 'work', work: { ...conversation.work, tasks: all } })
      const progress = `${all.filter(isFinished).length} of ${all.length} finished`
      return { text: set.length > 0 ? `${progress}.` : outline(all) || 'No tasks.', facts: [progress] }
    },
  }),
})

/** Throws, and so changes nothing, unless the result is a sound tree. */
function withChanges(before: Task[], changes: z.infer<typeof Change>[]): Task[] {
  const byId = new Map(before.map((task) => [task.id, task]))
  const tidy = (id: string): string => `T${id.trim().replace(/^t/i, '')}`
  for (const change of changes) {
    const id = tidy(change.id)
    if (!/^T\d+(\.\d+){0,3}$/.test(id)) throw new Error(`"${change.id}" is not an id such as T1 or T1.2.`)
    const old = byId.get(id)
    const title = oneLine(change.title ?? old?.title ?? '', 200)
    if (!title) throw new Error(`${id} is new, so it needs a title.`)
    byId.set(id, {
      id,
      title,
      status: change.status ?? old?.status ?? 'open',
      after: change.after?.map(tidy) ?? old?.after,
    })
  }
  if (byId.size > MAX_TASKS) throw new Error(`There can be at most ${MAX_TASKS} tasks.`)

  const sound = new Set<string>()
  function check({ id, after = [] }: Task, waiting: string[]): void {
    if (waiting.includes(id)) throw new Error(`These tasks wait for each other: ${waiting.join(', ')}.`)
    if (sound.has(id)) return
    const parent = id.replace(/\.\d+$/, '')
    const missing = [parent, ...after].find((other) => !byId.has(other))
    if (missing) throw new Error(`${id} refers to ${missing}, which does not exist.`)
    for (const task of after.flatMap((other) => byId.get(other) ?? [])) check(task, [...waiting, id])
    sound.add(id)
  }
  for (const task of byId.values()) check(task, [])
  const order = ({ id }: Task): string => id.replace(/\d+/g, (digits) => digits.padStart(9, '0'))
  return [...byId.values()].sort((a, b) => (order(a) < order(b) ? -1 : 1))
}

function outline(all: Task[]): string {
  const line = (task: Task): string =>
    `${' '.repeat(depthOf(task))}${task.id} [${task.status}] ${task.title}${task.after?.length ? ` (after ${task.after.join(', ')})` : ''}`
  return all.map(line).join('\n')
}

export const tasksFeature: Feature = {
  tools: [tasks],

  // A list that is finished has served its purpose once the user moves on.
  afterPrompt({ conversation: { work }, emit }): void {
    if (work.tasks?.every(isFinished)) emit({ type: 'work', work: { ...work, tasks: undefined } })
  },

  async beforeStep({ conversation: { work, checkpoints, noted } }): Promise<Note[]> {
    const key = `tasks:${checkpoints}`
    return work.tasks && checkpoints > 0 && !noted.has(key)
      ? [{ key, text: `Your tasks:\n${outline(work.tasks)}` }]
      : []
  },
}
