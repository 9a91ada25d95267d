/** Calls that no model asked for. They show, and are undone, like any other step. */
import { randomUUID } from 'node:crypto'
import type { AssistantEntry, ResultEntry } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import { runCalls } from './calls'
import { measureSpace } from './context/space'
import { Conversation } from './conversation'
import type { Turn } from './thread'
import { resultBudget } from './tokens'
import { describeCall } from './toolbox'

/** A test suite may well take longer than the usual limit on a command. */
const CHECK_SECONDS = 600

/** Runs a tool because the user said so. */
export async function callForUser(turn: Turn, message: string, name: string, args: object): Promise<ResultEntry> {
  const budget = resultBudget((await measureSpace(turn)).room, 1)
  turn.emit({ type: 'user', id: randomUUID(), text: message })
  return callDirectly({ ...turn, byUser: true }, name, args, budget)
}

/** Runs a command in the project's folder, wherever the model's shell was left, and leaves that shell where it is. */
export function callCheck(turn: Turn, command: string, budget: number): Promise<ResultEntry> {
  const emit = (event: SessionEvent): void =>
    turn.emit(event.type === 'result' && event.memo ? { ...event, memo: { ...event.memo, cwd: undefined } } : event)
  const apart = { ...turn, emit, conversation: new Conversation() }
  return callDirectly(apart, 'bash', { command, timeout: CHECK_SECONDS }, budget)
}

export function callDirectly(
  turn: Turn,
  name: string,
  args: object,
  budget: number,
  id: string = randomUUID(),
): Promise<ResultEntry> {
  const { label } = describeCall(turn.toolbox, turn.workspace.roots, name, args)
  const call = { id, name, arguments: JSON.stringify(args), label }
  const entry: AssistantEntry = { type: 'assistant', model: '', text: '', calls: [call], byUser: true }
  turn.emit(entry)
  return new Promise((resolve, reject) => {
    function emit(event: SessionEvent): void {
      turn.emit(event)
      if (event.type === 'result' && event.callId === call.id) resolve(event)
    }
    runCalls({ ...turn, emit }, entry, budget).catch(reject)
  })
}
