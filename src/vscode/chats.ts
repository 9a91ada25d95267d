import * as vscode from 'vscode'
import type { Log } from '../core/log'
import type { Model } from '../core/model'
import type { Workspace } from '../core/workspace'
import { createDemo, DEMO_PROMPT, type Demo } from '../features/demo'
import type { Hub } from '../features/mcp'
import { type Config, loadConfig, tillerHome } from '../node/config'
import { SessionStore } from '../node/session-store'
import type { SessionEvent } from '../protocol/events'
import { openHub, openSession, openShell } from '../wiring'
import type { Configuration } from './configuration'
import { OpenChat } from './open-chat'
import { CommandTerminal } from './terminal'
import { editorWorkspace, openFolders } from './workspace'
import { watchDirtyFiles } from './workspace/buffers'

const LAST_CHAT = 'lastChat'
const DEMO_PACE_MS = 35

/** The window's chats: the one that is showing, and any others that are still working. */
export class Chats {
  current?: OpenChat
  /** The MCP servers that they share. */
  readonly hub: Hub
  private readonly open = new Set<OpenChat>()
  private readonly terminal = new CommandTerminal()
  private readonly dirtyWatch = watchDirtyFiles()
  private readonly switched = new vscode.EventEmitter<void>()
  private readonly heard = new vscode.EventEmitter<{ chat: OpenChat; events: SessionEvent[] }>()
  readonly onDidSwitch = this.switched.event
  readonly onEvents = this.heard.event

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly configuration: Configuration,
  ) {
    this.hub = openHub({
      env: commandEnv(),
      secrets: context.secrets,
      config: () => configuration.config,
      roots: () => openFolders() ?? [],
      restricted: () => !vscode.workspace.isTrusted,
    })
  }

  get all(): OpenChat[] {
    return [...this.open]
  }

  get store(): SessionStore {
    return new SessionStore(tillerHome(process.env), this.roots)
  }

  /** The chat that is showing, or a new one. */
  active(): OpenChat {
    const { current } = this
    // A session's folders are fixed, so one that is idle is reopened when the window's have changed.
    if (current && !current.demo && !current.session.busy && String(current.workspace.roots) !== String(this.roots)) {
      const { id } = current.session
      this.show(this.start(this.store.has(id) ? this.store.open(id) : this.store.create()))
    }
    return this.current ?? this.show(this.start(this.store.create()))
  }

  startNew(): void {
    this.show(undefined)
  }

  /** A new chat that does not come into view. It closes when its first turn ends. */
  startUnseen(): OpenChat {
    return this.start(this.store.create())
  }

  resume(id: string): void {
    this.show(this.find(id) ?? this.start(this.store.open(id)))
  }

  fork(id: string, messageId: string): void {
    this.show(this.start(this.store.fork(id, messageId)))
  }

  /** Reopens the chat that was showing when the window closed. */
  restore(): void {
    const id = this.context.workspaceState.get<string>(LAST_CHAT)
    if (!this.current && id && openFolders() && this.store.has(id)) this.resume(id)
  }

  async startDemo(): Promise<void> {
    const demo = createDemo(this.context.asAbsolutePath('dist/sample'), DEMO_PACE_MS)
    const log = new SessionStore(demo.home, [demo.root]).create()
    const { session } = this.show(
      this.start(log, demo, await loadConfig({ env: { TILLER_HOME: demo.home }, root: demo.root })),
    )
    session.send({ type: 'prompt', prompt: { text: DEMO_PROMPT } })
  }

  rename(id: string, title: string): void {
    const chat = this.find(id) ?? this.start(this.store.open(id))
    chat.session.send({ type: 'rename', title })
  }

  async delete(id: string): Promise<void> {
    const chat = this.find(id)
    if (chat) await this.close(chat)
    this.store.delete(id)
    if (chat && chat === this.current) this.startNew()
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.all.map((chat) => this.close(chat)), this.hub.close()])
    this.terminal.dispose()
    this.dirtyWatch.dispose()
  }

  find(id: string): OpenChat | undefined {
    return this.all.find(({ session }) => session.id === id)
  }

  private get roots(): Workspace['roots'] {
    const roots = openFolders()
    if (!roots) throw new Error('Open a folder for Tiller to work in.')
    return roots
  }

  private start(log: Log, demo?: Demo, demoConfig?: Config): OpenChat {
    const { configuration } = this
    const config = (): Config => demoConfig ?? configuration.config ?? fail(configuration.error)
    const model = (name?: string): Model | undefined => demo?.model ?? configuration.models?.(name)
    const shell = this.terminal.mirror(openShell(config(), { ...commandEnv(), ...demo?.env }))
    const workspace = editorWorkspace(demo ? [demo.root] : this.roots, shell)
    const keys = (): Set<string> => configuration.keys
    const session = openSession({
      workspace,
      log,
      env: process.env,
      assets: this.context.asAbsolutePath('dist'),
      config,
      model,
      keys,
      reloadConfig: async () =>
        demoConfig
          ? Object.assign(
              demoConfig,
              await loadConfig({ env: { TILLER_HOME: demoConfig.home }, root: demoConfig.root }),
            )
          : configuration.reload(),
      hub: demo ? undefined : this.hub,
      restricted: () => !demo && !vscode.workspace.isTrusted,
      unattended: false,
    })
    const opened = new OpenChat(session, workspace, (chat, events) => this.hear(chat, events), demo)
    this.open.add(opened)
    return opened
  }

  private show<T extends OpenChat | undefined>(chat: T): T {
    this.current = chat
    if (!chat?.demo) void this.context.workspaceState.update(LAST_CHAT, chat?.session.id)
    this.switched.fire()
    this.closeUnused()
    return chat
  }

  private hear(chat: OpenChat, events: SessionEvent[]): void {
    this.heard.fire({ chat, events })
    this.closeUnused()
  }

  /** A chat that is out of sight carries on until its turn ends. */
  private closeUnused(): void {
    for (const chat of this.open) if (chat !== this.current && (chat.demo || !chat.session.busy)) void this.close(chat)
  }

  private close(chat: OpenChat): Promise<void> {
    this.open.delete(chat)
    return chat.close()
  }
}

/** Without the extension host's own variables, which would make `code` and other Electron programs misbehave. */
function commandEnv(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(VSCODE_|ELECTRON_)/.test(name)))
}

function fail(error: unknown): never {
  throw error
}
