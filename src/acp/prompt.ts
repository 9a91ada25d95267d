/** One prompt of the protocol. It may span several turns, since only while it is open can the user be asked. */
import type { StopReason } from '@agentclientprotocol/sdk'
import type { Chat } from '../protocol/chat'
import type { Prompt, TurnEndEntry } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import type { TillerSession } from '../wiring'
import { stopChildren } from '../wiring/driving'
import type { Asker } from './asker'
import { Decisions } from './decisions'
import { Failure } from './failure'
import type { Outbox } from './peer'

export interface Prompting {
  session: TillerSession
  asker: Asker
  outbox: Outbox
  stop: AbortController
  state(): Chat
}

export async function runPrompt(prompting: Prompting, first: Prompt): Promise<StopReason> {
  const { session, asker, stop, state } = prompting
  const { children } = session
  const decisions = new Decisions(prompting)
  const pending: Promise<unknown>[] = []
  const last: { end?: TurnEndEntry; isTruncated?: boolean } = {}

  function cancel(): void {
    session.send({ type: 'cancel' })
    pending.push(stopChildren(session))
  }

  function hear(event: SessionEvent): void {
    // Sending first catches up with what happened in another window, which is over.
    if (event.type === 'turn_end') last.end = event
    else if (!session.busy && !children.isBusy) return
    else if (event.type === 'assistant') last.isTruncated = event.truncated
    // A child's news can wake the parent after it has been stopped.
    else if (event.type === 'turn_start' && stop.signal.aborted) session.send({ type: 'cancel' })
    else if (event.type === 'question') {
      const { id } = event.question
      const answered = asker.answer(event.question, stop)
      void answered.then((answer) => stop.signal.aborted || session.send({ type: 'answer', id, answer }))
    }
  }

  const unsubscribe = session.subscribe(hear)
  stop.signal.addEventListener('abort', cancel)
  try {
    for (let prompt: Prompt | undefined = first; prompt && !stop.signal.aborted; prompt = await decisions.next()) {
      session.send({ type: 'prompt', prompt })
      await children.settled()
      // The client shows no queue, so a message that never began must not turn up after a later one.
      for (const { id, text } of state().queue) if (text === prompt.text) session.send({ type: 'unqueue', id })
      const problem = last.end?.problem
      if (problem) throw new Failure(problem.fixes.includes('connect') ? 'authRequired' : 'internal', problem.message)
    }
    return stop.signal.aborted ? 'cancelled' : last.isTruncated ? 'max_tokens' : 'end_turn'
  } finally {
    stop.signal.removeEventListener('abort', cancel)
    await Promise.all(pending)
    await children.settled()
    unsubscribe()
  }
}
