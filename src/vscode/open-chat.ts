import type { Workspace } from '../core/workspace'
import type { Demo } from '../features/demo'
import { reduceTitle } from '../node/session-log'
import { type Chat, type ChildRow, EMPTY_CHAT } from '../protocol/chat'
import { forDisplay } from '../protocol/display'
import { type Command, isDelta, type SessionEvent } from '../protocol/events'
import { reduce } from '../protocol/reduce'
import type { ChatAddress } from '../protocol/sidebar'
import type { TillerSession } from '../wiring'

/** About two frames: smooth to read, and few enough messages for a remote window. */
const BATCH_MS = 30

export interface ChatParts {
  session: TillerSession
  workspace: Workspace
  demo?: Demo
  /** For an orchestrator's child: the chat that owns its session, and its id there. */
  origin?: { parent: OpenChat; id: string }
}

/** A session and what it looks like, which is brought up to date in batches. */
export class OpenChat {
  readonly session: TillerSession
  readonly workspace: Workspace
  readonly demo?: Demo
  readonly origin: ChatParts['origin']
  chat: Chat
  private ownTitle?: string
  private batch: SessionEvent[] = []
  private timer?: NodeJS.Timeout
  private isStored: boolean
  private isSeen = false
  /** Chosen before anything was stored. Storing it then would leave an empty chat in the history. */
  private heldMode?: string
  private readonly unsubscribe: () => void

  constructor(
    { session, workspace, demo, origin }: ChatParts,
    private readonly onBatch: (chat: OpenChat, events: SessionEvent[]) => void,
  ) {
    this.session = session
    this.workspace = workspace
    this.demo = demo
    this.origin = origin
    const history = session.history()
    this.chat = reduce(EMPTY_CHAT, history.map(forDisplay))
    this.ownTitle = history.reduce(reduceTitle, undefined)
    this.isStored = this.chat.entries > 0
    this.unsubscribe = session.subscribe((event) => this.hear(event))
  }

  get address(): ChatAddress {
    return this.origin ? { id: this.origin.parent.session.id, child: this.origin.id } : { id: this.session.id }
  }

  get title(): string | undefined {
    return this.origin?.parent.childRow(this.origin.id)?.title ?? this.ownTitle
  }

  get isBusy(): boolean {
    return this.session.busy || this.session.children.isBusy
  }

  get activity(): 'waiting' | 'working' | undefined {
    if (this.chat.questions.length > 0) return 'waiting'
    return this.isBusy ? 'working' : undefined
  }

  childRow(id: string): ChildRow | undefined {
    return this.chat.children.find((child) => child.id === id)
  }

  /** News that a crash left undelivered may start a turn, so it waits until the user is looking. */
  markSeen(): void {
    if (this.isSeen) return
    this.isSeen = true
    this.session.children.wake()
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
    if (!this.origin) await this.session.close()
    this.unsubscribe()
    clearTimeout(this.timer)
    this.demo?.remove()
  }

  private hear(event: SessionEvent): void {
    this.isStored ||= !isDelta(event)
    if (!isDelta(event)) this.ownTitle = reduceTitle(this.ownTitle, event)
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
