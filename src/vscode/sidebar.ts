import * as vscode from 'vscode'
import { messageOf } from '../core/text'
import { EMPTY_CHAT } from '../protocol/chat'
import type { FromWebview, LocalServer, SidebarState, ToWebview } from '../protocol/sidebar'
import { type Actions, SLASH_COMMANDS } from './actions'
import type { Chats } from './chats'
import type { Configuration } from './configuration'
import { localServers } from './connect'
import { reportingErrors } from './errors'
import { findMentions } from './mentions'
import { openLocation, openUrl } from './navigation'
import { showPage } from './page'
import type { PendingChanges } from './review/pending'
import { selectionAttachments, selectionLabel } from './selection'
import { openFolders } from './workspace'

export const VIEW_ID = 'tiller.chat'

type Compose = Extract<ToWebview, { type: 'compose' }>

/** Carries messages between the webview and the chat that is showing. */
export class Sidebar implements vscode.Disposable {
  view?: vscode.WebviewView
  /** The page is loaded and listening. VS Code unloads it whenever the view is hidden. */
  private isReady = false
  private held: Compose[] = []
  private sentState?: string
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
      chats.onEvents(({ chat, events }) => chat === chats.current && this.post({ type: 'events', events })),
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
  async compose(addition: Omit<Compose, 'type'> = {}): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`)
    if (this.isReady) this.post({ type: 'compose', ...addition })
    else this.held.push({ type: 'compose', ...addition })
  }

  dispose(): void {
    this.listeners.dispose()
  }

  private async receive(message: FromWebview): Promise<void> {
    switch (message.type) {
      case 'ready':
        this.isReady = true
        this.sentState = undefined
        this.sendAll()
        for (const held of this.held.splice(0)) this.post(held)
        return this.findServers()
      case 'send':
        return this.send(message)
      case 'command':
        return this.chats.current?.session.send(message.command)
      case 'action':
        return this.actions()[message.action]()
      case 'fileAction':
        return this.actions()[message.action](message.path)
      case 'messageAction':
        return this.actions()[message.action](message.id)
      case 'codeAction':
        return this.actions()[message.action](message.code, message.language)
      case 'setPermissionLevel':
        return this.configuration.pick({ permissionLevel: message.level })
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

  private async send({
    text,
    attachments,
    withSelection,
    steer,
  }: Extract<FromWebview, { type: 'send' }>): Promise<void> {
    const slashCommand = SLASH_COMMANDS.find(({ name }) => text.trim().toLowerCase() === `/${name}`)
    if (slashCommand) return this.actions()[slashCommand.action]()
    try {
      await this.configuration.reload()
      if (this.configuration.error) throw this.configuration.error
      const { session, workspace } = this.chats.active()
      const selection = withSelection ? selectionAttachments(workspace.roots) : []
      session.send({ type: 'prompt', prompt: { text, attachments: [...selection, ...attachments] }, steer })
    } catch (error) {
      // The composer has already been emptied, and what was typed must not be lost.
      this.post({ type: 'compose', text, attachments })
      throw error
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
    const demo = this.chats.current?.demo
    const level = this.configuration.config?.settings.permissionLevel ?? 'standard'
    const state: SidebarState = {
      model: (demo ?? this.configuration).model?.name,
      demo: demo !== undefined,
      localServers: this.servers,
      commands: SLASH_COMMANDS.map(({ name, description }) => ({ name, description })),
      permissionLevel: demo || vscode.workspace.isTrusted ? level : 'restricted',
      selection: selectionLabel(),
      blocked: demo ? undefined : this.blocked(),
    }
    const json = JSON.stringify(state)
    if (json !== this.sentState) this.post({ type: 'state', state })
    this.sentState = json
  }

  private blocked(): SidebarState['blocked'] {
    const { error, model } = this.configuration
    if (error) return { message: messageOf(error), button: 'Open the settings', action: 'openConfig' }
    if (model && !openFolders())
      return { message: 'Open a folder for Tiller to work in.', button: 'Open a folder', action: 'openFolder' }
    return undefined
  }

  private post(message: ToWebview): void {
    if (this.isReady) void this.view?.webview.postMessage(message)
  }
}
