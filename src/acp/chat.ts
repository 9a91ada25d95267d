/** One session, as the client sees it. */
import { setTimeout as sleep } from 'node:timers/promises'
import type {
  ContentBlock,
  NewSessionResponse,
  PromptResponse,
  SessionConfigOption,
  SetSessionConfigOptionResponse,
} from '@agentclientprotocol/sdk'
import type { Log } from '../core/log'
import { asMarkdown } from '../core/text'
import type { Workspace } from '../core/workspace'
import { EMPTY_CHAT } from '../protocol/chat'
import { findCommand } from '../protocol/commands'
import { isDelta, type SessionEvent } from '../protocol/events'
import type { Offer } from '../protocol/offer'
import { reduce } from '../protocol/reduce'
import { activeEntries } from '../protocol/rewind'
import { EMPTY_OFFER } from '../protocol/sidebar'
import type { TillerSession } from '../wiring'
import { refuseTerminalCommand, switchMode } from '../wiring/driving'
import type { Local, LocalOptions } from '../wiring/local'
import { refuseNearMiss } from '../wiring/near-miss'
import { serverTrouble, settingsTrouble } from '../wiring/trouble'
import { Asker } from './asker'
import { ModelChoice, modeOption, modeState } from './choices'
import { COMMANDS, commandsOf, RUN } from './commands'
import { promptOf } from './content'
import { Failure } from './failure'
import { Outbox, type Peer } from './peer'
import { runPrompt } from './prompt'
import { Steps } from './steps'
import { planOf, Transcript, usageOf } from './updates'
import { clientWorkspace } from './workspace'

/** A provider that takes longer to list its models does not hold up the session. They follow as an update. */
const LISTING_MS = 500

export class Chat {
  readonly id: string
  private readonly session: TillerSession
  private readonly workspace: Workspace
  private readonly choice: ModelChoice
  private readonly outbox: Outbox
  private readonly transcript: Transcript
  private readonly asker: Asker
  private readonly closed = new AbortController()
  private readonly told = new Set<string>()
  /** Each kind of state as it was last sent. */
  private readonly sent = new Map<string, string>()
  /** Those that have no answer yet, by what stops each. */
  private readonly prompts = new Map<AbortController, Promise<PromptResponse>>()
  private state = EMPTY_CHAT
  private offer: Offer = EMPTY_OFFER

  constructor(
    readonly local: Local,
    log: Log,
    peer: Peer,
    options: Pick<LocalOptions, 'env' | 'given'>,
  ) {
    this.id = log.id
    this.outbox = new Outbox(peer)
    this.choice = new ModelChoice(local, options)
    const steps = new Steps(this.outbox, log.folder)
    this.workspace = clientWorkspace(local.openWorkspace(), peer, {
      settings: () => local.config.settings,
      onTerminal: (command, terminalId) => steps.showTerminal(command, terminalId),
    })
    this.transcript = new Transcript(this.outbox, steps)
    this.asker = new Asker(peer, this.outbox, steps, this.workspace)
    const { models } = this.choice
    this.session = local.openSession(log, {
      workspace: this.workspace,
      unattended: false,
      model: (name) => models.get(name),
      keys: () => models.keys,
      reloadConfig: () => this.reload(),
    })
  }

  async start({ replay, mode }: { replay: boolean; mode?: string }): Promise<NewSessionResponse> {
    const { session, choice } = this
    const history = session.history()
    this.state = reduce(EMPTY_CHAT, history)
    await choice.models.refresh()
    const listing = choice.list(this.closed.signal)
    this.offer = await session.offer()
    if (mode) this.state = reduce(this.state, [{ type: 'mode', name: this.configure(mode) }])
    if (replay) this.transcript.replay(activeEntries(history))
    await Promise.all([this.outbox.flushed(), Promise.race([listing, sleep(LISTING_MS, null, { ref: false })])])
    session.subscribe((event) => this.hear(event))

    const [modes, configOptions] = [modeState(this.offer, this.state.mode), this.options]
    this.isNews('current_mode_update', { currentModeId: modes.currentModeId })
    this.isNews('config_option_update', { configOptions })
    this.isNews('plan', { entries: [] })
    // A client knows nothing of a new session until it has this answer.
    setImmediate(() => {
      this.announce()
      this.local.hub.on('change', this.onServersChange)
      void listing.then(() => this.announce())
    })
    return { sessionId: this.id, modes, configOptions }
  }

  /** One that comes while another is open waits for it. An editor sends the next as soon as it has cancelled the last. */
  prompt(blocks: ContentBlock[], abandoned: AbortSignal): Promise<PromptResponse> {
    const stop = new AbortController()
    abandoned.addEventListener('abort', () => stop.abort())
    const answered = Promise.allSettled(this.prompts.values())
      .then(() => this.answer(blocks, stop))
      .finally(() => this.prompts.delete(stop))
    this.prompts.set(stop, answered)
    return answered
  }

  /** Those that wait are cancelled too. */
  cancel(): void {
    for (const stop of this.prompts.keys()) stop.abort()
  }

  async setMode(name: string): Promise<void> {
    await this.refreshOffer()
    this.configure(name)
  }

  async setOption(id: string, value: string): Promise<SetSessionConfigOptionResponse> {
    if (id === 'mode') await this.setMode(value)
    else this.choice.set(id, value)
    return { configOptions: this.options }
  }

  async close(): Promise<void> {
    this.closed.abort()
    this.local.hub.off('change', this.onServersChange)
    // Closing comes first, so that the children count as interrupted and can be resumed.
    const closing = this.session.close()
    this.cancel()
    await closing
  }

  private get options(): SessionConfigOption[] {
    return [modeOption(modeState(this.offer, this.state.mode)), ...this.choice.options]
  }

  private async answer(blocks: ContentBlock[], stop: AbortController): Promise<PromptResponse> {
    const { session, local, workspace, asker, outbox } = this
    try {
      const prompt = await promptOf(blocks, local.roots)
      await this.reload()
      stop.signal.throwIfAborted()
      const command = findCommand(COMMANDS, prompt.text)
      if (command) {
        await RUN[command.name]({ session, local, workspace, outbox, models: this.choice.models }, command.argument)
        return { stopReason: stop.signal.aborted ? 'cancelled' : 'end_turn' }
      }
      await local.hub.refresh()
      this.tellTrouble()
      await refuseTerminalCommand(session, prompt.text)
      await refuseNearMiss(prompt.text, COMMANDS, session.offer)
      return { stopReason: await runPrompt({ session, asker, outbox, stop, state: () => this.state }, prompt) }
    } catch (error) {
      if (stop.signal.aborted) return { stopReason: 'cancelled' }
      throw error
    } finally {
      await this.refreshOffer()
      await outbox.flushed()
    }
  }

  private configure(given: string): string {
    return switchMode(this.session, this.offer, given, (why) => new Failure('invalid', why))
  }

  private async reload(): Promise<void> {
    await this.local.reload()
    await this.choice.models.refresh()
  }

  private async refreshOffer(): Promise<void> {
    if (this.closed.signal.aborted) return
    this.offer = await this.session.offer().catch(() => this.offer)
    this.announce()
  }

  /** A server's prompts are commands. */
  private readonly onServersChange = (): void => {
    if (this.prompts.size > 0) this.tellTrouble()
    else void this.refreshOffer()
  }

  /** Approving a project is not a permission request, because clients can be set to grant those unseen. */
  private tellTrouble(): void {
    for (const line of [...settingsTrouble(this.local.config), ...serverTrouble(this.local.hub)]) {
      if (!this.told.has(line)) this.outbox.say(asMarkdown(line))
      this.told.add(line)
    }
  }

  private hear(event: SessionEvent): void {
    this.transcript.show(event)
    if (isDelta(event)) return
    // The client keeps the transcript.
    const before = this.state
    this.state = { ...reduce(before, [event]), items: [] }
    if (before.meter !== this.state.meter || event.type === 'mode' || event.type === 'work') this.announce()
  }

  /** Sends whatever has changed. */
  private announce(): void {
    if (this.closed.signal.aborted) return
    const updates = [
      { sessionUpdate: 'available_commands_update', availableCommands: commandsOf(this.offer) },
      { sessionUpdate: 'current_mode_update', currentModeId: this.state.mode },
      { sessionUpdate: 'config_option_update', configOptions: this.options },
      planOf(this.session.conversation.work),
      ...usageOf(this.state.meter),
    ] as const
    for (const update of updates) {
      const { sessionUpdate, ...state } = update
      if (this.isNews(sessionUpdate, state)) this.outbox.send(update)
    }
  }

  private isNews(kind: string, state: object): boolean {
    const [before, now] = [this.sent.get(kind), JSON.stringify(state)]
    this.sent.set(kind, now)
    return before !== now
  }
}
