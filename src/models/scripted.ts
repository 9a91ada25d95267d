import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises'
import type { Message, Model, Reply } from '../core/model'

export interface ScriptedStep {
  text: string
  calls?: { name: string; args: Record<string, unknown> }[]
}

/** A model that follows a script, which may look at the conversation so far. `paceMs` is the pause after each word. */
export function scriptedModel(name: string, script: (messages: Message[]) => ScriptedStep, paceMs = 0): Model {
  return {
    name,
    contextWindow: async () => undefined,
    async complete({ messages }, signal, onEvent): Promise<Reply> {
      // As a request would, it lets timers and a cancellation in.
      await breathe(undefined, { signal })
      const { text, calls = [] } = script(messages)
      for (const delta of text.match(/\s*\S+|\s+/g) ?? []) {
        onEvent({ type: 'text', delta })
        if (paceMs > 0) await sleep(paceMs, undefined, { signal })
      }
      const made = calls.map((call) => ({ id: '', name: call.name, arguments: JSON.stringify(call.args) }))
      return { text, calls: made, truncated: false }
    },
  }
}
