import * as vscode from 'vscode'
import { EMPTY_CHAT } from '../protocol/chat'
import { SIDEBAR_COMMANDS } from '../protocol/commands'
import type { Prompt } from '../protocol/entries'
import type { FromWebview, LocalServer, ToWebview } from '../protocol/sidebar'
import { refuseNearMiss } from '../wiring/near-miss'
import type { Actions } from './actions'
import type { Chats } from './chats'
import type { Configuration } from './configuration'
import { localServers } from './connect'
import { reportingErrors } from './errors'
import { findMentions } from './mentions'
import { openLocation, openUrl } from './navigation'
import { currentOffer, onOfferStale } from './offers'
import type { OpenChat } from './open-chat'
import { Page } from './page'
import { PendingChanges } from './review/pending'
import { selectionAttachments } from './selection'
import { sidebarState } from './sidebar-state'
import { runSlashCommand } from './slash-commands'
import { openFolders } from './workspace'

type Message<All, Type> = Extract<All, { type: Type }>

export interface ViewHost {
  configuration: Configuration
  chats: Chats
  actionsOf(view: ChatView): Actions
  /** The user has turned to this view. */
  onUsed(view: ChatView): void
  /** Brings the view into sight, with the focus. */
  reveal(): unknown
}

/** A place that shows one chat at a time: the sidebar, or an editor tab. It carries messages between the two. */
export class ChatView implements vscode.Disposable {
  /** Absent until a new chat is needed. */
  chat?: OpenChat
  readonly page = new Page(reportingErrors((message) => this.receive(message)))
  readonly pending: PendingChanges
  private readonly switched = new vscode.EventEmitter<void>()
  readonly onDidSwitch = this.switched.event
  private hold?: vscode.Disposable
  private offersAsked = 0
  /** A message must not overtake the permission level that was chosen just before it. */
  private savingLevel?: Promise<void>
  private servers: LocalServer[] = []
  private readonly listeners: vscode.Disposable

  constructor(private readonly host: ViewHost) {
    const { configuration, chats } = host
    const sendState = (): void => this.sendState()
    const sendOffer = reportingErrors(() => this.sendOffer())
    this.pending = new PendingChanges(chats, this)
    this.listeners = vscode.Disposable.from(
      this.pending,
      configuration.onDidChange(sendState),
      vscode.window.onDidChangeActiveTextEditor(sendState),
      vscode.window.onDidChangeTextEditorSelection(sendState),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.page.isReady && this.findServers()),
      this.pending.onDidChange(() => this.sendChanges()),
      chats.onDidReplace(({ chat, by }) => chat === this.chat && this.show(by)),
      chats.onEvents(({ chat, events }) => chat === this.chat && this.page.post({ type: 'events', events })),
      onOfferStale(configuration, chats, this, sendOffer),
    )
  }

  /** The chat that is showing, or a new one. */
  active(): OpenChat {
    if (this.chat) this.host.chats.followFolders(this.chat)
    return this.chat ?? this.show(this.host.chats.create())
  }

  /** With no chat, the next message starts one. */
  show<T extends OpenChat | undefined>(chat: T): T {
    const previous = this.hold
    this.chat = chat
    this.hold = chat && this.host.chats.hold(chat)
    this.sendAll()
    this.switched.fire()
    previous?.dispose()
    return chat
  }

  /** The demo is a script, so real work takes a new chat. */
  leaveDemo(): void {
    if (this.chat?.demo) this.show(undefined)
  }

  /** Shows the view, adds to the composer and puts the cursor there. */
  async compose(addition: Omit<Message<ToWebview, 'compose'>, 'type'> = {}): Promise<void> {
    this.host.onUsed(this)
    await this.host.reveal()
    this.page.postWhenReady({ type: 'compose', ...addition })
  }

  /** Sends a message of the user's. If that fails it goes to the composer, so that what was typed is not lost. */
  async submit(prompt: Prompt, steer = false): Promise<void> {
    const { configuration } = this.host
    try {
      await Promise.allSettled([this.savingLevel])
      await configuration.reload()
      if (configuration.error) throw configuration.error
      const chat = this.active()
      await refuseNearMiss(prompt.text, SIDEBAR_COMMANDS, () => chat.session.offer())
      chat.send({ type: 'prompt', prompt, steer })
    } catch (error) {
      this.giveBack(prompt)
      throw error
    }
  }

  giveBack(prompt: Prompt): void {
    this.page.postWhenReady({ type: 'returned', prompt })
  }

  dispose(): void {
    this.listeners.dispose()
    this.hold?.dispose()
  }

  private get actions(): Actions {
    return this.host.actionsOf(this)
  }

  private async receive(message: FromWebview): Promise<void> {
    if (message.type !== 'ready' && message.type !== 'refreshOffer') this.host.onUsed(this)
    switch (message.type) {
      case 'ready':
        this.sendAll()
        this.page.postHeld()
        await this.sendOffer()
        return this.findServers()
      case 'send':
        return this.send(message)
      case 'command':
        return this.active().send(message.command)
      case 'refreshOffer':
        return this.sendOffer()
      case 'action':
        return this.actions[message.action]()
      case 'fileAction':
        return this.actions[message.action](message.path)
      case 'messageAction':
      case 'childAction':
        return this.actions[message.action](message.id)
      case 'codeAction':
        return this.actions[message.action](message.code, message.language)
      case 'setPermissionLevel':
        this.savingLevel = this.host.configuration.pick({ permissionLevel: message.level })
        return this.savingLevel
      case 'useLocalServer':
        return this.actions.useServer(message.server.baseUrl)
      case 'findMentions': {
        const mentions = await findMentions(this.active().workspace, message.query)
        return this.page.post({ type: 'mentions', query: message.query, mentions })
      }
      case 'open':
        return openLocation(this.active().workspace, message.location)
      case 'openUrl':
        return openUrl(message.url)
      case 'copy':
        return vscode.env.clipboard.writeText(message.text)
    }
  }

  private async send({ text, attachments, withSelection, steer }: Message<FromWebview, 'send'>): Promise<void> {
    const { configuration } = this.host
    if (await runSlashCommand(text, { view: this, actions: this.actions, configuration })) return
    const roots = this.chat?.workspace.roots ?? openFolders()
    const selection = withSelection && roots ? selectionAttachments(roots) : []
    return this.submit({ text, attachments: [...selection, ...attachments] }, steer)
  }

  private async findServers(): Promise<void> {
    const { configuration } = this.host
    if (configuration.model || configuration.error) return
    this.servers = await localServers(configuration)
    this.sendState()
  }

  private sendAll(): void {
    if (!this.page.isReady) return
    this.page.post({ type: 'chat', chat: this.chat?.chat ?? EMPTY_CHAT, address: this.chat?.address })
    this.sendState()
    this.sendChanges()
    void reportingErrors(() => this.chat?.markSeen())()
  }

  private sendChanges(): void {
    if (this.page.isReady) this.page.post({ type: 'changes', files: this.pending.summary() })
  }

  private sendState(): void {
    if (!this.page.isReady) return
    this.page.postIfChanged({ type: 'state', state: sidebarState(this.host.configuration, this.chat, this.servers) })
  }

  private async sendOffer(): Promise<void> {
    if (!this.page.isReady) return
    const asked = ++this.offersAsked
    const offer = await currentOffer(this.host.configuration, this)
    if (asked === this.offersAsked) this.page.postIfChanged({ type: 'offer', offer })
  }
}
