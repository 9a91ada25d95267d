import type { Local } from '../wiring/local'
import { logOf } from './chat'
import { runPrompt } from './one-turn'
import { type Flags, UsageError } from './options'
import { printAside, printJson, printOut } from './print'

export async function workflowCommand(
  [verb = 'list', name, ...args]: string[],
  local: Local,
  flags: Flags,
): Promise<number> {
  if (verb === 'resume' && name) return runPrompt({ text: '/workflow resume' }, { ...flags, resume: name }, local)
  const session = local.openSession(logOf(local), { hub: undefined })
  const { workflows, skipped } = await session.offer().finally(() => session.close())
  if (verb === 'run' && workflows.some((each) => each.name === name?.toLowerCase()))
    return runPrompt({ text: `/workflow run ${name} ${args.join(' ')}` }, flags, local)

  for (const { path, reason } of skipped) if (/\.js$/i.test(path)) printAside(`${path}: ${reason}`)
  if (verb === 'run') throw new UsageError(`Name a workflow: ${workflows.map((each) => each.name).join(', ')}.`)
  if (verb !== 'list') throw new UsageError('Use tiller workflow list, run NAME [JSON_ARGS], or resume SESSION_ID.')
  for (const workflow of workflows) {
    if (flags.json) printJson(workflow)
    else printOut(`${workflow.name}  ${workflow.description}\n`)
  }
  return 0
}
