import { randomUUID } from 'node:crypto'
import { isDelta, nested } from '../protocol/events'
import { Conversation } from './conversation'
import { runLoop } from './loop'
import { freezePrefix } from './prefix'
import { mapStrings, oneLine } from './text'
import type { CallContext } from './tool'
import { createToolbox } from './toolbox'

/**
 * Runs a task in a conversation of its own, and resolves with the report. Its entries nest in the parent's log,
 * and it has the parent's policy, workspace and signal, so it can neither do more nor outlive it.
 */
export async function runSubAgent(parent: CallContext, task: string): Promise<string> {
  const { callId } = parent
  const conversation = new Conversation()
  const child: CallContext = {
    ...parent,
    conversation,
    isSubAgent: true,
    startedBy: callId,
    history: () =>
      parent.history().flatMap((entry) => (entry.type === 'child' && entry.callId === callId ? entry.entry : [])),
    toolbox: createToolbox(parent.toolbox.tools.filter((tool) => !tool.mainThreadOnly)),
    takeSteering: async () => false,
    ask: (question, signal) => parent.ask({ ...question, from: oneLine(task, 80) }, signal),
    emit(event): void {
      if (!isDelta(event)) conversation.apply(mapStrings(event, parent.redact))
      parent.emit(nested(callId, event))
    },
  }
  await freezePrefix(child)
  child.emit({ type: 'user', id: randomUUID(), text: task })
  return runLoop(child)
}
