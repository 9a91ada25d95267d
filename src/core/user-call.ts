import { randomUUID } from 'node:crypto'
import type { AssistantEntry } from '../protocol/entries'
import { runCalls } from './calls'
import { measureSpace } from './context/space'
import type { Turn } from './thread'
import { resultBudget } from './tokens'
import { describeCall } from './toolbox'

/** Runs a tool because the user said so, with no model involved. It shows, and is undone, like any other step. */
export async function callForUser(turn: Turn, message: string, name: string, args: object): Promise<void> {
  const { label } = describeCall(turn.toolbox, turn.workspace.roots, name, args)
  const calls = [{ id: randomUUID(), name, arguments: JSON.stringify(args), label }]
  const entry: AssistantEntry = { type: 'assistant', model: '', text: '', calls, byUser: true }
  turn.emit({ type: 'user', id: randomUUID(), text: message })
  turn.emit(entry)
  await runCalls({ ...turn, byUser: true }, entry, resultBudget((await measureSpace(turn)).room, 1))
}
