import type { Workspace } from '../core/workspace'
import type { Demo } from '../features/demo'
import { type Chat, EMPTY_CHAT } from '../protocol/chat'
import { forDisplay } from '../protocol/display'
import { type Command, isDelta, type SessionEvent } from '../protocol/events'
import { reduce } from '../protocol/reduce'
import type { TillerSession } from '../wiring'

/** About two frames: smooth to read, and few enough messages for a remote window. */
const BATCH_MS = 30

/** A session and what it looks like, which is brought up to date in batches. */
export class OpenChat {
  chat: Chat
  private batch: SessionEvent[] = []
  private timer?: NodeJS.Timeout
  private isStored: boolean
  /** Chosen before anything was stored. Storing it then would leave an empty chat in the history. */
  private heldMode?: string

  constructor(
    readonly session: TillerSession,
    readonly workspace: Workspace,
    private readonly onBatch: (chat: OpenChat, events: SessionEvent[]) => void,
    readonly demo?: Demo,
  ) {
    this.chat = reduce(EMPTY_CHAT, session.history().map(forDisplay))
    this.isStored = this.chat.entries > 0
    session.subscribe((event) => this.hear(event))
  }

  send(command: Command): void {
    if (command.type !== 'configure') this.session.send(command)
    else if (this.isStored) {
      this.session.send(command)
      this.heldMode = undefined
    } else {
      this.heldMode = command.mode
      this.add({ type: 'mode', name: command.mode })
    }
  }

  async close(): Promise<void> {
    await this.session.close()
    clearTimeout(this.timer)
    this.demo?.remove()
  }

  private hear(event: SessionEvent): void {
    this.isStored ||= !isDelta(event)
    this.add(forDisplay(event))
    // A turn announces itself before it does anything, so the mode holds whoever sent the first message.
    if (event.type === 'turn_start' && this.heldMode) this.send({ type: 'configure', mode: this.heldMode })
  }

  private add(event: SessionEvent): void {
    const last = this.batch.at(-1)
    const continues = (event.type === 'text' || event.type === 'reasoning') && last?.type === event.type
    if (continues) this.batch[this.batch.length - 1] = { ...event, delta: last.delta + event.delta }
    else this.batch.push(event)
    this.timer ??= setTimeout(() => this.flush(), event.type === 'queued' ? 5 : BATCH_MS)
  }

  private flush(): void {
    const events = this.batch
    this.batch = []
    this.timer = undefined
    this.chat = reduce(this.chat, events)
    this.onBatch(this, events)
  }
}
