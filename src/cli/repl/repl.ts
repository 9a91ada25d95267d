/** Carries keys to a session as commands, and its events to the screen. */
import { join } from 'node:path'
import { type Log, LogInUse } from '../../core/log'
import { redactKeys, withoutSecrets } from '../../core/redact'
import { messageOf } from '../../core/text'
import type { Workspace } from '../../core/workspace'
import { projectFolder } from '../../node/session-store'
import { EMPTY_CHAT } from '../../protocol/chat'
import { findCommand, TERMINAL_COMMANDS } from '../../protocol/commands'
import type { Fix } from '../../protocol/entries'
import type { SessionEvent } from '../../protocol/events'
import { reduce } from '../../protocol/reduce'
import type { TillerSession } from '../../wiring'
import { stopChildren } from '../../wiring/driving'
import type { Local } from '../../wiring/local'
import { refuseNearMiss } from '../../wiring/near-miss'
import { eventPrinter } from '../events'
import { isCapable, yellow } from '../render/style'
import { COMMANDS, logToResume } from './commands'
import { completer } from './completion'
import { Composer } from './composer'
import { type Decision, decisionsOf } from './decisions'
import { History } from './history'
import type { Menus } from './menus'
import { footer, statusLines, TICK_MS } from './status'
import type { Frame, Press, Terminal } from './terminal'
import type { Transcript } from './transcript'

const FIXES: Partial<Record<Fix, string>> = {
  retry: 'Enter tries again',
  connect: '/connect sets up a provider',
  pickModel: '/model picks another model',
  newChat: '/new starts over',
}

const QUESTION_WAITS = 'To answer, first send this (Enter) or clear it (Ctrl+U)'

export class Repl {
  session!: TillerSession
  workspace!: Workspace
  private chat = EMPTY_CHAT
  readonly composer: Composer
  private suggest!: ReturnType<typeof completer>
  /** The ids of the messages that are on the screen. */
  private readonly echoed = new Set<string>()
  /** The keys of the decisions that have been put to the user. */
  private readonly offered = new Set<unknown>()
  private deciding?: { key: unknown; ending: AbortController }
  /** What is entered takes effect in order, although some of it takes a while. */
  private entered: Promise<void> = Promise.resolve()
  private turnStart = 0
  private canRetry = false
  private readonly ticker = setInterval(() => this.chat.running && this.terminal.refresh(), TICK_MS).unref()

  constructor(
    readonly local: Local,
    private readonly terminal: Terminal,
    readonly transcript: Transcript,
    readonly menus: Menus,
    readonly quit: () => void,
  ) {
    const { config, models, accounts } = local
    const redact = (text: string): string =>
      withoutSecrets(redactKeys(text, [...models.keys, ...accounts.secrets]), process.env)
    this.composer = new Composer({
      history: new History(join(projectFolder(config.home, config.root), 'prompts.jsonl'), redact),
      suggest: async (before) => (isCapable ? this.suggest(before) : []),
      submit: (text) => this.inOrder(() => this.submit(text)),
      refresh: () => terminal.refresh(),
    })
    this.open(local.store.create())
  }

  async switchTo(log: Log): Promise<void> {
    if (this.isBusy) throw new Error('Tiller is still working. Stop it first.')
    const previous = this.session
    this.open(log)
    await previous.close()
  }

  close(): Promise<void> {
    clearInterval(this.ticker)
    this.deciding?.ending.abort()
    return this.session.close()
  }

  /** Lets something else have the terminal for a while. */
  async stepAside(work: () => unknown): Promise<void> {
    this.terminal.close()
    try {
      await work()
    } finally {
      this.terminal.open()
    }
  }

  inOrder(action: () => unknown): void {
    this.entered = this.entered.then(() => this.reporting(action))
  }

  say(text: string): void {
    this.session.send({ type: 'prompt', prompt: { text } })
  }

  /** A message that is refused is still in the history. */
  async submit(text: string): Promise<void> {
    if (!text) return this.carryOn()
    const command = findCommand(TERMINAL_COMMANDS, /^(quit|exit)$/i.test(text) ? `/${text}` : text)
    if (command) {
      this.transcript.echo(text)
      return void (await COMMANDS[command.name](this, command.argument))
    }
    try {
      await this.local.reload()
      await refuseNearMiss(text, TERMINAL_COMMANDS, () => this.session.offer())
      this.say(text)
    } catch (error) {
      this.transcript.echo(text)
      if (!(error instanceof LogInUse)) throw error
      const log = await logToResume(this, this.session.id)
      if (log) await this.switchTo(log).then(() => this.say(text))
    }
  }

  press(press: Press): void {
    const { name } = press
    const { composer, session, isBusy } = this
    const isEmpty = !composer.text
    const queued = this.chat.queue.at(-1)
    if (name === 'ctrl+c' && isBusy) this.stop()
    else if (this.menus.press(press)) return
    else if (name === 'escape' && isBusy && !composer.isSuggesting) this.stop()
    else if (isEmpty && (name === 'ctrl+c' || (name === 'ctrl+d' && !isBusy))) this.quit()
    else if (isEmpty && name === 'tab') this.inOrder(() => this.nextMode())
    else if (isEmpty && name === 'up' && queued) {
      this.echoed.add(queued.id)
      void this.reporting(() => session.send({ type: 'unqueue', id: queued.id }))
      composer.giveBack(queued.text)
    } else if (name === 'ctrl+l') this.terminal.clear()
    else if (name === 'ctrl+z' && process.platform !== 'win32') void this.stepAside(() => process.kill(0, 'SIGTSTP'))
    else composer.press(press)
  }

  frame(): Frame | undefined {
    const { chat, menus, composer } = this
    const streaming = this.transcript.advance()
    const asking = menus.render()
    if (!isCapable) return asking ?? (chat.running || menus.isOpen ? undefined : composer.render([]))
    if (asking) return asking
    const queue = chat.queue.filter(({ id }) => !this.echoed.has(id))
    const status = statusLines({ ...chat, queue }, this.turnStart)
    const above = [...streaming, '', ...status, ...(status.length > 0 ? [''] : [])]
    const { models } = this.local
    const usual = footer({ ...chat, queue }, models.missing() ? undefined : models.name)
    const { lines, cursor } = composer.render([menus.isOpen && composer.text ? `  ${yellow(QUESTION_WAITS)}` : usual])
    return { lines: [...above, ...lines], cursor: { ...cursor, row: above.length + cursor.row } }
  }

  private get isBusy(): boolean {
    return this.session.busy || this.session.children.isBusy
  }

  /** The turn first, since an orchestrator's children go on without it. */
  private stop(): void {
    if (this.session.busy) this.session.send({ type: 'cancel' })
    else void stopChildren(this.session)
  }

  private open(log: Log): void {
    const workspace = this.local.openWorkspace()
    const session = this.local.openSession(log, { workspace, unattended: false })
    const history = session.history()
    Object.assign(this, { workspace, session, canRetry: false })
    this.suggest = completer(workspace, session.offer)
    this.chat = reduce(EMPTY_CHAT, history)
    this.transcript.replay(history)
    const print = eventPrinter(this.transcript)
    session.subscribe((event) => {
      if (session !== this.session) return
      print(event)
      this.receive(event)
    })
    this.attend()
  }

  private receive(event: SessionEvent): void {
    const { queue, work } = this.chat
    this.chat = reduce(this.chat, [event])
    if (event.type === 'turn_start') Object.assign(this, { turnStart: Date.now(), canRetry: false })
    if (event.type === 'queued' && !this.session.busy) this.echo(event.prompt.id, event.prompt.text)
    // There is no status line to say so, and the words may have been meant as an answer.
    if (event.type === 'queued' && this.session.busy && !isCapable)
      this.transcript.aside(`Queued: ${event.prompt.text}`)
    // A slash command leaves the queue without becoming a message.
    if (event.type === 'unqueued') this.echo(event.id, queue.find(({ id }) => id === event.id)?.text)
    if (event.type === 'user') this.echo(event.id, event.text)
    if (event.type === 'note' && event.summary) this.transcript.aside(event.summary)
    if (event.type === 'work' && JSON.stringify(event.work.tasks) !== JSON.stringify(work.tasks))
      this.transcript.tasks(event.work.tasks ?? [])
    if (event.type === 'turn_end') {
      const fixes = event.problem?.fixes ?? []
      const hints = fixes.flatMap((fix) => FIXES[fix] ?? [])
      if (hints.length > 0) this.transcript.aside(`${hints.join(', and ')}.`)
      this.canRetry = fixes.includes('retry')
    }
    this.attend()
    this.terminal.refresh()
  }

  private echo(id: string, text?: string): void {
    if (text !== undefined && !this.echoed.has(id)) this.transcript.echo(text)
    this.echoed.add(id)
  }

  /** Puts the next decision to the user, and withdraws one that no longer waits. */
  private attend(): void {
    const waiting = decisionsOf(this, this.chat)
    const { deciding } = this
    if (deciding && !waiting.some(({ key }) => key === deciding.key)) deciding.ending.abort()
    const next = !deciding && waiting.find(({ key }) => !this.offered.has(key))
    if (!next) return
    this.offered.add(next.key)
    const ending = new AbortController()
    this.deciding = { key: next.key, ending }
    void this.reporting(() => this.decide(next, ending.signal)).then(() => {
      this.deciding = undefined
      this.attend()
    })
  }

  private async decide({ key, menu, pass }: Decision, signal: AbortSignal): Promise<void> {
    const shown = await menu()
    const action = signal.aborted ? undefined : await this.menus.ask({ ...shown, signal, isUnasked: true })
    // One that a turn has pushed aside comes back after it.
    if (signal.aborted) this.offered.delete(key)
    else await (action ?? pass)?.()
  }

  /** Enter on an empty line. */
  private carryOn(): void {
    const queued = this.chat.queue.find(({ steer, id }) => !steer && !this.echoed.has(id))
    if (queued) this.session.send({ type: 'steer', id: queued.id })
    else if (this.canRetry) this.session.send({ type: 'retry' })
  }

  private async nextMode(): Promise<void> {
    const names = (await this.session.offer()).modes.map(({ name }) => name)
    const mode = names[(names.indexOf(this.chat.mode) + 1) % names.length]
    if (mode) this.session.send({ type: 'configure', mode })
  }

  private async reporting(action: () => unknown): Promise<void> {
    try {
      await action()
    } catch (error) {
      this.transcript.aside(messageOf(error), 'bad')
    }
    this.terminal.refresh()
  }
}
