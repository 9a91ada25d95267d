/** What Tiller finds out for itself, since a CLI says that it is done even when its work was refused. */
import { runSurrounded } from '../../../core/calls'
import { parseCommand } from '../../../core/shell'
import type { Turn } from '../../../core/thread'
import type { CallContext } from '../../../core/tool'
import { callCheck } from '../../../core/user-call'
import type { ResultEntry } from '../../../protocol/entries'
import type { SessionEvent } from '../../../protocol/events'
import { describeRun } from '../commands'
import { testScript } from '../suite'
import { type Verdict, verdictOf } from '../verdict'

export interface Check {
  command: string
  result: ResultEntry
  verdict: Verdict
}

export interface Change {
  path: string
  kind: 'added' | 'changed' | 'deleted'
  /** The policy would have denied the edit. */
  forbidden: boolean
}

/** Does the work as if it were the command `program`, so that undo records it, and gives what undo found. */
export async function trackChanges(
  turn: Turn,
  program: string,
  recorded: () => Promise<void>,
  work: () => Promise<void>,
): Promise<Change[]> {
  const kinds = new Map<string, Change['kind']>()
  function emit(event: SessionEvent): void {
    if (event.type === 'changed') {
      for (const { path, before, after } of event.files)
        kinds.set(path, before ? (after ? 'changed' : 'deleted') : 'added')
      for (const path of event.uncovered ?? []) kinds.set(path, 'changed')
    }
    turn.emit(event)
  }
  const command = await parseCommand(program, turn.workspace.roots[0], 'posix')
  await runSurrounded({ ...turn, emit }, { effects: { command }, run: () => work().then(() => ({ text: '' })) })
  await recorded()

  const changes: Change[] = []
  for (const [path, kind] of kinds)
    changes.push({ path, kind, forbidden: (await turn.policy({ writes: [path] })).kind === 'deny' })
  return changes.sort((a, b) => a.path.localeCompare(b.path))
}

export async function runCheck(context: CallContext, command: string): Promise<Check> {
  const { workspace } = context
  const [root] = workspace.roots
  const run = describeRun(await parseCommand(command, root, workspace.shell.syntax), await testScript(workspace, root))
  const result = await callCheck(context, command, context.budget >> 1)
  return { command, result, verdict: verdictOf(run, result) }
}
