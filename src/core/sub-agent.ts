import { randomUUID } from 'node:crypto'
import type { Entry } from '../protocol/entries'
import { isDelta, nested } from '../protocol/events'
import { Conversation } from './conversation'
import { runLoop } from './loop'
import { freezePrefix } from './prefix'
import { mapStrings, oneLine } from './text'
import type { CallContext } from './tool'
import { createToolbox } from './toolbox'

/**
 * Runs a task in a conversation of its own, and resolves with the report. Its entries nest in the parent's log,
 * and it has the parent's policy, workspace and signal, so it can neither do more nor outlive it. With the `earlier` entries
 * of one that was cut short, it goes on from there, and no request that had its reply is made again.
 * If it had answered, `objectTo` may give a reason to ask it once more.
 */
export async function runSubAgent(
  parent: CallContext,
  task: string,
  earlier: Entry[] = [],
  objectTo?: (answer: string) => string | undefined,
): Promise<string> {
  const { callId } = parent
  const conversation = Conversation.of(earlier)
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
  const last = earlier.findLast((entry) => entry.type === 'assistant' || entry.type === 'note')
  if (last?.type === 'assistant' && last.usage && last.calls.length === 0) {
    const objection = objectTo?.(last.text)
    if (!objection) return last.text
    child.emit({ type: 'note', text: objection })
  }
  await freezePrefix(child)
  if (conversation.prompts.length === 0) child.emit({ type: 'user', id: randomUUID(), text: task })
  return runLoop(child)
}
