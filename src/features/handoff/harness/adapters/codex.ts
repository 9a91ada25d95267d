/** `codex exec` asks nobody, so its sandbox is what confines it. It ignores a project's configuration until trusted. */
import * as z from 'zod/mini'
import type { Action, Adapter, HarnessEvent } from '../adapter'

const step = { id: z.string(), status: z.optional(z.string()) }

const Item = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['agent_message', 'reasoning']), text: z.string() }),
  z.object({ type: z.literal('command_execution'), ...step, command: z.string(), aggregated_output: z.string() }),
  z.object({
    type: z.literal('file_change'),
    ...step,
    changes: z.array(z.object({ path: z.string(), kind: z.string() })),
  }),
  z.object({ type: z.literal('mcp_tool_call'), ...step, server: z.string(), tool: z.string() }),
])

const Line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: Item }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('turn.completed') }),
])

export const codex: Adapter = {
  name: 'codex',
  title: 'Codex',
  executable: 'codex',
  install: 'npm install -g @openai/codex',
  signIn: 'codex login',
  warning:
    "Codex will edit files and run commands unasked, in its own sandbox. Tiller's rules do not hold there, and it can read secret files.",

  start: ({ brief, otherFolders, thread }) => ({
    args: [
      // These must come before `resume`, or the thread drops to a read-only sandbox.
      ...['exec', '--json', '--sandbox', 'workspace-write', '--skip-git-repo-check'],
      ...otherFolders.flatMap((folder) => ['--add-dir', folder]),
      ...(thread ? ['resume', thread] : []),
      '-',
    ],
    input: brief,
  }),

  read(json): HarnessEvent[] {
    const line = Line.safeParse(json).data
    switch (line?.type) {
      case 'thread.started':
        return [{ type: 'thread', id: line.thread_id }]
      case 'item.started':
      case 'item.completed':
        return readItem(line.item, line.type === 'item.completed')
      case 'error':
        // One 401 can be a token that is about to be renewed. After that, retrying only keeps the user waiting.
        return isUnauthorized(line.message) && !line.message.startsWith('Reconnecting... 1/')
          ? [failure(line.message.replace(/^Reconnecting\S* \S+ \((.*)\)$/s, '$1'))]
          : [{ type: 'retry', text: line.message }]
      case 'turn.failed':
        return [failure(line.error.message)]
      case 'turn.completed':
        return [{ type: 'end' }]
      default:
        return []
    }
  },
}

const isUnauthorized = (message: string): boolean => message.includes('status 401')

const failure = (error: string): HarnessEvent => ({ type: 'end', error, unauthorized: isUnauthorized(error) })

function readItem(item: z.infer<typeof Item>, isDone: boolean): HarnessEvent[] {
  if ('text' in item) return isDone ? [{ type: item.type === 'reasoning' ? 'reasoning' : 'text', text: item.text }] : []
  const events = (id: string, action: Action, output = ''): HarnessEvent[] => [
    { type: 'step', id, action },
    ...(isDone ? [{ type: 'result', id, ok: item.status === 'completed', output } as const] : []),
  ]
  switch (item.type) {
    case 'command_execution':
      return events(item.id, { kind: 'run', command: withoutShell(item.command) }, item.aggregated_output)
    case 'file_change':
      return item.changes.flatMap(({ path, kind }) =>
        events(`${item.id}:${path}`, { kind: kind === 'add' ? 'write' : 'edit', path }),
      )
    case 'mcp_tool_call':
      return events(item.id, { kind: 'other', name: `${item.server}: ${item.tool}` })
  }
}

/** Turns `/bin/bash -lc 'npm test'` into `npm test`. Anything quoted in a more involved way is shown as it is. */
function withoutShell(command: string): string {
  const [, bare, single, double] = /^\S*sh -l?c (?:([\w./-]+)|'([^']*)'|"((?:[^"\\]|\\.)*)")$/s.exec(command) ?? []
  return bare ?? single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? command
}
