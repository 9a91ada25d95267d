import * as vscode from 'vscode'
import type { ChatAddress } from '../protocol/sidebar'
import { ChatView, type ViewHost } from './chat-view'
import type { OpenChat } from './open-chat'
import { createTab, savedAddress, titleTab } from './tab'
import { SIDEBAR_ID } from './view-ids'
import { openFolders } from './workspace'

const LAST_CHAT = 'lastChat'

/** Everywhere that the window shows a chat: the sidebar, and any number of editor tabs. */
export class Views implements vscode.Disposable {
  readonly sidebar: ChatView
  /** Absent until the sidebar is first shown. */
  sidebarFrame?: vscode.WebviewView
  /** The one that the user last used comes first. */
  private all: ChatView[] = []
  private readonly changed = new vscode.EventEmitter<void>()
  private readonly reviewChanged = new vscode.EventEmitter<void>()
  /** A view has come, gone, been shown or hidden, or has switched chats. */
  readonly onDidChange = this.changed.event
  /** The changes that await review differ, or another view's have become the current ones. */
  readonly onDidChangeReview = this.reviewChanged.event
  private readonly listener: vscode.Disposable

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly host: Omit<ViewHost, 'onUsed' | 'reveal'>,
  ) {
    this.sidebar = this.add(() => vscode.commands.executeCommand(`${SIDEBAR_ID}.focus`))
    this.sidebar.onDidSwitch(() => {
      const { chat } = this.sidebar
      if (!chat?.demo) void context.workspaceState.update(LAST_CHAT, chat?.session.id)
    })
    this.listener = host.chats.onEvents(({ chat, events }) => {
      for (const event of events)
        if (event.type === 'turn_end' && event.returned) (this.showing(chat) ?? this.sidebar).giveBack(event.returned)
    })
  }

  /** The view that the user last used, which the palette and the editor's marks follow. */
  get current(): ChatView {
    return this.all[0] ?? this.sidebar
  }

  get chatsShown(): OpenChat[] {
    return this.all.flatMap(({ chat }) => chat ?? [])
  }

  get chatsInSight(): OpenChat[] {
    return this.all.flatMap(({ chat, page }) => (page.isVisible && chat) || [])
  }

  showing(chat: OpenChat | undefined): ChatView | undefined {
    return chat && this.all.find((view) => view.chat === chat)
  }

  attachSidebar(frame: vscode.WebviewView): void {
    this.sidebarFrame = frame
    frame.onDidDispose(() => Object.assign(this, { sidebarFrame: undefined }))
    this.attach(this.sidebar, frame, frame.onDidChangeVisibility)
  }

  /** Reopens the chat that the sidebar was showing when the window closed. */
  restoreSidebar(): void {
    const id = this.context.workspaceState.get<string>(LAST_CHAT)
    if (id) this.restore(this.sidebar, { id })
  }

  restoreTab(panel: vscode.WebviewPanel, state: unknown): void {
    const [view, address] = [this.addTab(panel), savedAddress(state)]
    if (address) this.restore(view, address)
  }

  /** Goes to the chat's tab, which is made if there is none. With no chat, it is a new one. */
  openTab(chat?: OpenChat): Promise<void> {
    const known = chat && this.all.find((view) => view.chat === chat && view !== this.sidebar)
    const view = known ?? this.addTab(createTab())
    if (!known) view.show(chat)
    return view.compose()
  }

  dispose(): void {
    vscode.Disposable.from(this.listener, ...this.all).dispose()
  }

  /** A chat that was deleted, or that never had a message, leaves the view on a new one. */
  private restore(view: ChatView, address: ChatAddress): void {
    const { chats, configuration } = this.host
    if (configuration.config && openFolders() && chats.store.has(address.id)) view.show(chats.resume(address))
  }

  private addTab(panel: vscode.WebviewPanel): ChatView {
    const view = this.add(() => panel.reveal())
    const title = titleTab(panel, view, this.host.chats)
    panel.iconPath = vscode.Uri.joinPath(this.context.extensionUri, 'media', 'icon.png')
    const follow = (): void => void (panel.active && this.use(view))
    panel.onDidChangeViewState(follow)
    panel.onDidDispose(() => {
      this.all = this.all.filter((other) => other !== view)
      vscode.Disposable.from(title, view).dispose()
      this.changed.fire()
      this.reviewChanged.fire()
    })
    this.attach(view, panel, panel.onDidChangeViewState)
    follow()
    return view
  }

  private add(reveal: ViewHost['reveal']): ChatView {
    const view = new ChatView({ ...this.host, reveal, onUsed: (used) => this.use(used) })
    this.all.push(view)
    view.onDidSwitch(() => this.changed.fire())
    view.pending.onDidChange(() => this.reviewChanged.fire())
    return view
  }

  private attach(
    { page }: ChatView,
    frame: vscode.WebviewView | vscode.WebviewPanel,
    onDidChangeVisibility: vscode.Event<unknown>,
  ): void {
    page.attach(frame, onDidChangeVisibility, this.context.extensionUri)
    onDidChangeVisibility(() => this.changed.fire())
    this.changed.fire()
  }

  private use(view: ChatView): void {
    if (view === this.current || !this.all.includes(view)) return
    this.all = [view, ...this.all.filter((other) => other !== view)]
    this.reviewChanged.fire()
  }
}
