/** A session's events as the protocol's updates. */
import type { ContentBlock, PlanEntryStatus, SessionUpdate } from '@agentclientprotocol/sdk'
import { asMarkdown } from '../core/text'
import { EMPTY_CHAT, type Item, type Meter } from '../protocol/chat'
import type { Entry, Task, Work } from '../protocol/entries'
import { isDelta, type SessionEvent } from '../protocol/events'
import { reduce } from '../protocol/reduce'
import { CHECK_STATES } from '../protocol/stuck'
import { blocksOf } from './content'
import type { Outbox } from './peer'
import type { Steps } from './steps'

const CHUNKS = { user: 'user_message_chunk', text: 'agent_message_chunk', reasoning: 'agent_thought_chunk' } as const

const STATUSES: Record<Task['status'], PlanEntryStatus> = {
  open: 'pending',
  blocked: 'pending',
  doing: 'in_progress',
  done: 'completed',
  dropped: 'completed',
}

export class Transcript {
  /** What the client already has of the reply that is arriving. */
  private readonly streamed = new Set<'text' | 'reasoning'>()

  constructor(
    private readonly outbox: Outbox,
    private readonly steps: Steps,
  ) {}

  replay(entries: Entry[]): void {
    for (const entry of entries) {
      if (entry.type === 'user') for (const block of blocksOf(entry)) this.chunk('user', block)
      else if (entry.type === 'turn_end') this.remark(entry)
      else this.show(entry)
    }
  }

  show(event: SessionEvent): void {
    switch (event.type) {
      case 'text':
      case 'reasoning':
        this.streamed.add(event.type)
        this.chunk(event.type, { type: 'text', text: event.delta })
        break
      case 'assistant':
        for (const kind of ['reasoning', 'text'] as const) {
          const text = event[kind]
          if (text && !this.streamed.has(kind)) this.chunk(kind, { type: 'text', text })
        }
        this.streamed.clear()
        break
      case 'discard':
        // The protocol cannot take words back.
        if (this.streamed.has('text')) this.outbox.say('That reply broke off, and starts again.')
        this.streamed.clear()
        break
      case 'status':
        if (event.until) this.outbox.say(asMarkdown(event.text))
        break
      case 'title':
        this.outbox.send({ sessionUpdate: 'session_info_update', title: event.title })
        break
      case 'turn_end':
        // How it ended is the answer to the prompt.
        this.streamed.clear()
        break
      default:
        if (!isDelta(event)) this.remark(event)
    }
    this.steps.show(event)
  }

  /** Notices, reports and the like, in the sidebar's words. */
  private remark(entry: Entry): void {
    for (const text of reduce(EMPTY_CHAT, [entry]).items.flatMap(wordsOf)) this.outbox.say(text)
  }

  private chunk(kind: keyof typeof CHUNKS, content: ContentBlock): void {
    this.outbox.send({ sessionUpdate: CHUNKS[kind], content })
  }
}

function wordsOf(item: Item): string[] {
  if (item.type === 'checks') return [asMarkdown([CHECK_STATES[item.state], item.command].filter(Boolean).join(': '))]
  if (item.type === 'notice') return [asMarkdown(item.text)]
  return item.type === 'text' ? [item.text] : []
}

export const planOf = ({ tasks = [] }: Work): SessionUpdate => ({
  sessionUpdate: 'plan',
  entries: tasks.map(({ id, title, status }) => ({
    content: `${id} ${title}${status === 'blocked' || status === 'dropped' ? ` (${status})` : ''}`,
    status: STATUSES[status],
    priority: 'medium',
  })),
})

/** A cost that is not wholly known is left out. */
export function usageOf({ context, contextWindow, cost, unpriced }: Meter): SessionUpdate[] {
  const price = unpriced ? undefined : { amount: cost, currency: 'USD' }
  return contextWindow ? [{ sessionUpdate: 'usage_update', used: context, size: contextWindow, cost: price }] : []
}
