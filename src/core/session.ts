import { randomUUID } from 'node:crypto'
import type { Entry, QueuedPrompt, TurnEndEntry } from '../protocol/entries'
import { type Command, isDelta, type SessionEvent } from '../protocol/events'
import { reduceQueue } from '../protocol/reduce'
import { activeEntries, movesConversation } from '../protocol/rewind'
import { Conversation, INTERRUPTED } from './conversation'
import { Paused, Refusal } from './feature'
import { problemOf } from './problems'
import { Questions } from './questions'
import { mapStrings, messageOf } from './text'
import type { Engine, Thread, Turn } from './thread'
import { promptOf, steer, type Trigger, takeTurn } from './turn'

export interface Hold {
  thread: Thread
  release(): void
}

/** One chat. Commands go in through `send`, and events come out through `subscribe`. */
export class Session {
  private readonly thread: Thread
  private readonly listeners = new Set<(event: SessionEvent) => void>()
  private readonly questions = new Questions((entry) => this.emit(entry))
  private queue: QueuedPrompt[] = []
  private running?: AbortController
  /** Arrived while a stopped turn was winding down, and must not be left waiting with the queue. */
  private sentAfterStop?: QueuedPrompt
  private work: Promise<void> = Promise.resolve()
  private performing: Promise<unknown> = Promise.resolve()
  private holds = 0
  private isClosed = false
  private saveError?: Error
  /** What the disk would not take. It is stored, in order, as soon as there is room. */
  private unsaved: Entry[] = []

  constructor(engine: Engine) {
    this.thread = {
      ...engine,
      conversation: new Conversation(),
      isSubAgent: false,
      history: () => this.history(),
      limits: new WeakMap(),
      emit: (event) => this.emit(event),
      ask: (question, signal) => this.questions.ask(question, signal),
      takeSteering: (turn) => steer(turn, this.queue),
    }
    this.catchUp()
    try {
      if (this.thread.conversation.open) this.writing(() => undefined)
    } catch {
      // A chat that is running elsewhere, or that cannot be written, can still be read. Sending says why not.
    }
  }

  get id(): string {
    return this.thread.log.id
  }

  get busy(): boolean {
    return this.running !== undefined
  }

  get conversation(): Conversation {
    return this.thread.conversation
  }

  history(): Entry[] {
    return this.thread.log.read().concat(this.unsaved)
  }

  subscribe(listener: (event: SessionEvent) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  /** Throws if the command cannot be stored, so that the sender can keep what the user typed. */
  send(command: Command): void {
    if (command.type === 'cancel') this.running?.abort()
    else if (command.type === 'answer') this.questions.answer(command.id, command.answer)
    else if (this.running) this.handle(command)
    else this.writing(() => this.handle(command))
  }

  /** Lets a feature do what the user asked of it, and record that. No turn starts meanwhile. */
  async perform<T>(action: (thread: Thread) => Promise<T>): Promise<T> {
    const previous = this.performing
    const result = (async () => {
      await previous
      const { thread, release } = this.hold()
      try {
        return await action(thread)
      } finally {
        release()
      }
    })()
    this.performing = result.catch(() => undefined)
    return result
  }

  /** Keeps the log, so that a feature can record what happens between turns. Throws `LogInUse` as `send` does. */
  hold(): Hold {
    if (!this.running) this.claim()
    this.holds++
    const release = (): void => {
      this.holds--
      this.release()
    }
    return { thread: this.thread, release }
  }

  /** Starts a turn in which the model hears what the features have to tell it. */
  wake(): void {
    if (!this.running) this.writing(() => this.carryOn('wake'))
  }

  /** Resolves when no turn is running. */
  idle(): Promise<void> {
    return this.work
  }

  /** Stops the turn and every process that the session started. */
  async close(): Promise<void> {
    this.isClosed = true
    this.sentAfterStop = undefined
    this.running?.abort()
    await Promise.all([this.work, this.performing, this.thread.workspace.shell.close()])
    for (const feature of this.thread.features) await feature.close?.()
  }

  private handle(command: Exclude<Command, { type: 'cancel' | 'answer' }>): void {
    switch (command.type) {
      case 'prompt':
        this.submit({ ...command.prompt, id: randomUUID(), steer: command.steer ?? false, byAgent: command.byAgent })
        break
      case 'steer': {
        const prompt = this.queue.find(({ id }) => id === command.id)
        if (prompt) this.submit({ ...prompt, steer: true })
        break
      }
      case 'unqueue':
        this.emit({ type: 'unqueued', id: command.id })
        break
      case 'retry':
        this.carryOn('retry')
        break
      case 'dismiss':
        this.emit({ type: 'dismissed' })
        break
      case 'configure':
        this.emit({ type: 'mode', name: command.mode })
        break
      case 'rename':
        this.emit({ type: 'title', title: command.title })
        break
    }
  }

  private carryOn(trigger: 'retry' | 'wake'): void {
    if (!this.running && !this.isClosed && this.thread.conversation.items.length > 0) this.work = this.runTurns(trigger)
  }

  /** Every prompt passes through the queue, so it is stored before anything can go wrong. */
  private submit(prompt: QueuedPrompt): void {
    this.emit({ type: 'queued', prompt })
    if (this.saveError) return
    if (!this.running) this.work = this.runTurns(prompt)
    else if (this.running.signal.aborted) this.sentAfterStop ??= prompt
  }

  /** After a turn that was stopped or failed, the queue waits for the user. */
  private async runTurns(first: Trigger): Promise<void> {
    let prompt: Trigger | undefined = first
    do {
      this.running = new AbortController()
      const end: TurnEndEntry = await this.runTurn({ ...this.thread, signal: this.running.signal }, prompt)
      prompt = end.outcome === 'done' ? this.queue[0] : this.sentAfterStop
      this.sentAfterStop = undefined
      // What was meant to steer this turn must not barge into the next, after a newer message.
      for (const late of this.queue)
        if (late.steer && late !== prompt) this.emit({ type: 'queued', prompt: { ...late, steer: false } })
      // Cleared first, so that a listener can start the next turn as soon as it hears of this one's end.
      if (!prompt) this.running = undefined
      this.emit(end)
    } while (prompt)
    this.release()
  }

  private async runTurn(turn: Turn, trigger: Trigger): Promise<TurnEndEntry> {
    const prompt = promptOf(trigger)
    try {
      this.emit({ type: 'turn_start' })
      await this.performing
      await takeTurn(turn, trigger)
      turn.signal.throwIfAborted()
      return { type: 'turn_end', outcome: 'done' }
    } catch (error) {
      if (turn.signal.aborted && !this.saveError) return { type: 'turn_end', outcome: 'cancelled' }
      if (error instanceof Paused) {
        this.emit(error.evidence)
        return { type: 'turn_end', outcome: 'paused' }
      }
      if (prompt && error instanceof Refusal) {
        this.emit({ type: 'unqueued', id: prompt.id })
        const returned = { text: prompt.text, attachments: prompt.attachments }
        return { type: 'turn_end', outcome: 'failed', problem: { message: error.message, fixes: [] }, returned }
      }
      return { type: 'turn_end', outcome: 'failed', problem: problemOf(this.saveError ?? error) }
    } finally {
      for (const feature of turn.features) await feature.afterTurn?.(turn)
    }
  }

  private writing(action: () => void): void {
    try {
      this.claim()
      action()
      if (this.saveError) throw this.saveError
    } finally {
      this.release()
    }
  }

  /** The log is held only while there is something to write, so a chat can move between windows and terminals. */
  private claim(): void {
    this.saveError = undefined
    if (this.holds > 0) return
    this.thread.log.claim()
    this.catchUp()
    this.closeInterruptedTurn()
  }

  private release(): void {
    if (!this.running && this.holds === 0) this.thread.log.release()
  }

  private catchUp(): void {
    const entries = this.thread.log.readNew()
    // Another window has closed the turn that they belong to.
    if (entries.length > 0) this.unsaved = []
    this.publish(entries)
  }

  private closeInterruptedTurn(): void {
    const { open, unanswered } = this.thread.conversation
    if (!open) return
    for (const feature of this.thread.features) feature.afterCrash?.(this.thread)
    for (const callId of [...unanswered.keys()])
      this.emit({ type: 'result', callId, outcome: 'cancelled', text: INTERRUPTED })
    const message = 'Tiller was closed in the middle of this turn. Everything up to here was saved.'
    this.emit({ type: 'turn_end', outcome: 'failed', problem: { message, fixes: ['retry'] } })
  }

  private emit(event: SessionEvent): void {
    const safe = mapStrings(event, this.thread.redact)
    try {
      if (!isDelta(safe)) this.store(safe)
    } catch (error) {
      // Work that cannot be recorded cannot be undone or resumed, so it stops.
      this.saveError ??= new Error(`The chat could not be saved: ${messageOf(error)}`)
      this.running?.abort()
      if (safe.type === 'queued') return
      if (!isDelta(safe)) this.unsaved.push(safe)
    }
    this.publish([safe])
  }

  private store(entry: Entry): void {
    for (const earlier of [...this.unsaved]) {
      this.thread.log.append(earlier)
      this.unsaved.shift()
    }
    this.thread.log.append(entry)
  }

  private publish(events: SessionEvent[]): void {
    const { thread } = this
    const entries = events.filter((event): event is Entry => !isDelta(event))
    if (entries.some(movesConversation)) thread.conversation = Conversation.of(activeEntries(this.history()))
    else for (const entry of entries) thread.conversation.apply(entry)
    this.queue = entries.reduce(reduceQueue, this.queue)
    for (const entry of entries) for (const feature of thread.features) feature.apply?.(entry)
    for (const event of events) for (const listener of this.listeners) listener(event)
  }
}
