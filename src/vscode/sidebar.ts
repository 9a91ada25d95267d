import * as vscode from 'vscode'
import { EMPTY_CHAT } from '../protocol/chat'
import type { Prompt } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import type { FromWebview, LocalServer, ToWebview } from '../protocol/sidebar'
import type { Actions } from './actions'
import type { Chats } from './chats'
import type { Configuration } from './configuration'
import { localServers } from './connect'
import { reportingErrors } from './errors'
import { findMentions } from './mentions'
import { openLocation, openUrl } from './navigation'
import { currentOffer, onOfferStale } from './offers'
import type { OpenChat } from './open-chat'
import { showPage } from './page'
import type { PendingChanges } from './review/pending'
import { selectionAttachments } from './selection'
import { sidebarState } from './sidebar-state'
import { refuseNearMiss, slashAction } from './slash-commands'
import { openFolders } from './workspace'

export const VIEW_ID = 'tiller.chat'

type Message<All, Type> = Extract<All, { type: Type }>

/** Carries messages between the webview and the chat that is showing. */
export class Sidebar implements vscode.Disposable {
  view?: vscode.WebviewView
  /** The page is loaded and listening. VS Code unloads it whenever the view is hidden. */
  private isReady = false
  private readonly held: ToWebview[] = []
  private readonly sent = new Map<ToWebview['type'], string>()
  private offersAsked = 0
  /** A message must not overtake the permission level that was chosen just before it. */
  private savingLevel?: Promise<void>
  private servers: LocalServer[] = []
  private readonly listeners: vscode.Disposable
  private readonly visibility = new vscode.EventEmitter<void>()
  readonly onDidChangeVisibility = this.visibility.event

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly configuration: Configuration,
    private readonly chats: Chats,
    private readonly pending: PendingChanges,
    private readonly actions: () => Actions,
  ) {
    const sendState = (): void => this.sendState()
    this.listeners = vscode.Disposable.from(
      configuration.onDidChange(sendState),
      vscode.window.onDidChangeActiveTextEditor(sendState),
      vscode.window.onDidChangeTextEditorSelection(sendState),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.isReady && this.findServers()),
      pending.onDidChange(() => this.sendChanges()),
      chats.onDidSwitch(() => this.sendAll()),
      chats.onEvents(({ chat, events }) => this.relay(chat, events)),
      onOfferStale(
        configuration,
        chats,
        reportingErrors(() => this.sendOffer()),
      ),
    )
  }

  attach(view: vscode.WebviewView): void {
    this.view = view
    view.webview.onDidReceiveMessage(reportingErrors((message: FromWebview) => this.receive(message)))
    view.onDidChangeVisibility(() => {
      this.isReady &&= view.visible
      this.visibility.fire()
    })
    view.onDidDispose(() => Object.assign(this, { view: undefined, isReady: false }))
    showPage(view.webview, this.extensionUri)
  }

  /** Shows the view, adds to the composer and puts the cursor there. */
  async compose(addition: Omit<Message<ToWebview, 'compose'>, 'type'> = {}): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`)
    this.postWhenReady({ type: 'compose', ...addition })
  }

  /** Sends a message of the user's. If that fails it goes to the composer, so that what was typed is not lost. */
  async submit(prompt: Prompt, steer = false): Promise<void> {
    try {
      await Promise.allSettled([this.savingLevel])
      await this.configuration.reload()
      if (this.configuration.error) throw this.configuration.error
      const chat = this.chats.active()
      await refuseNearMiss(prompt.text, () => chat.session.offer())
      chat.send({ type: 'prompt', prompt, steer })
    } catch (error) {
      this.postWhenReady({ type: 'returned', prompt })
      throw error
    }
  }

  dispose(): void {
    this.listeners.dispose()
  }

  private async receive(message: FromWebview): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.isReady = true
        this.sent.clear()
        this.sendAll()
        for (const held of this.held.splice(0)) this.post(held)
        await this.sendOffer()
        return this.findServers()
      case 'send':
        return this.send(message)
      case 'command':
        return this.chats.active().send(message.command)
      case 'refreshOffer':
        return this.sendOffer()
      case 'action':
        return this.actions()[message.action]()
      case 'fileAction':
        return this.actions()[message.action](message.path)
      case 'messageAction':
        return this.actions()[message.action](message.id)
      case 'codeAction':
        return this.actions()[message.action](message.code, message.language)
      case 'setPermissionLevel':
        this.savingLevel = this.configuration.pick({ permissionLevel: message.level })
        return this.savingLevel
      case 'useLocalServer':
        return this.actions().useServer(message.server.baseUrl)
      case 'findMentions': {
        const mentions = await findMentions(this.chats.active().workspace, message.query)
        return this.post({ type: 'mentions', query: message.query, mentions })
      }
      case 'open':
        return openLocation(this.chats.active().workspace, message.location)
      case 'openUrl':
        return openUrl(message.url)
      case 'copy':
        return vscode.env.clipboard.writeText(message.text)
    }
  }

  private async send({ text, attachments, withSelection, steer }: Message<FromWebview, 'send'>): Promise<void> {
    const action = slashAction(text)
    if (action) return this.actions()[action]()
    const roots = this.chats.current?.workspace.roots ?? openFolders()
    const selection = withSelection && roots ? selectionAttachments(roots) : []
    return this.submit({ text, attachments: [...selection, ...attachments] }, steer)
  }

  private relay(chat: OpenChat, events: SessionEvent[]): void {
    if (chat === this.chats.current) this.post({ type: 'events', events })
    for (const event of events) {
      if (event.type === 'turn_end' && event.returned) this.postWhenReady({ type: 'returned', prompt: event.returned })
    }
  }

  private async findServers(): Promise<void> {
    if (this.configuration.model || this.configuration.error) return
    this.servers = await localServers(this.configuration)
    this.sendState()
  }

  private sendAll(): void {
    this.post({ type: 'chat', chat: this.chats.current?.chat ?? EMPTY_CHAT })
    this.sendState()
    this.sendChanges()
  }

  private sendChanges(): void {
    if (this.isReady) this.post({ type: 'changes', files: this.pending.summary() })
  }

  private sendState(): void {
    if (!this.isReady) return
    this.postIfChanged({ type: 'state', state: sidebarState(this.configuration, this.chats, this.servers) })
  }

  private async sendOffer(): Promise<void> {
    if (!this.isReady) return
    const asked = ++this.offersAsked
    const offer = await currentOffer(this.configuration, this.chats)
    if (asked === this.offersAsked) this.postIfChanged({ type: 'offer', offer })
  }

  private postIfChanged(message: Message<ToWebview, 'state' | 'offer'>): void {
    const json = JSON.stringify(message)
    if (json !== this.sent.get(message.type)) this.post(message)
    this.sent.set(message.type, json)
  }

  /** For what must not be lost while the view is hidden. */
  private postWhenReady(message: ToWebview): void {
    if (this.isReady) this.post(message)
    else this.held.push(message)
  }

  private post(message: ToWebview): void {
    if (this.isReady) void this.view?.webview.postMessage(message)
  }
}
