import * as vscode from 'vscode'
import type { Log } from '../core/log'
import type { Model } from '../core/model'
import type { Shell, Workspace } from '../core/workspace'
import { createDemo, DEMO_PROMPT, type Demo } from '../features/demo'
import type { Hub } from '../features/mcp'
import { type Config, loadConfig, tillerHome } from '../node/config'
import { SessionStore } from '../node/session-store'
import type { SessionEvent } from '../protocol/events'
import type { ChatAddress } from '../protocol/sidebar'
import { openHub, openSession, openShell } from '../wiring'
import type { Configuration } from './configuration'
import { type ChatParts, OpenChat } from './open-chat'
import { CommandTerminal } from './terminal'
import { editorWorkspace, openFolders, worktreeWorkspace } from './workspace'
import { watchDirtyFiles } from './workspace/buffers'

const DEMO_PACE_MS = 35

/** The window's chats: those that a view shows, and any others that are still working. Each is open once. */
export class Chats {
  /** The MCP servers that they share. */
  readonly hub: Hub
  private readonly open = new Set<OpenChat>()
  private readonly terminal = new CommandTerminal()
  private readonly dirtyWatch = watchDirtyFiles()
  private readonly holds = new Set<{ chat: OpenChat }>()
  private readonly replaced = new vscode.EventEmitter<{ chat: OpenChat; by?: OpenChat }>()
  private readonly heard = new vscode.EventEmitter<{ chat: OpenChat; events: SessionEvent[] }>()
  /** A chat has been reopened or deleted, and whatever shows it must move on. */
  readonly onDidReplace = this.replaced.event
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

  private get all(): OpenChat[] {
    return [...this.open]
  }

  /** Without the children, whose questions and news reach the user through their parents. */
  get topLevel(): OpenChat[] {
    return this.all.filter(({ origin }) => !origin)
  }

  get store(): SessionStore {
    return new SessionStore(tillerHome(process.env), this.roots)
  }

  /** Keeps a chat open. Without a hold, it closes when it has no more work. */
  hold(chat: OpenChat): vscode.Disposable {
    const hold = { chat }
    this.holds.add(hold)
    return new vscode.Disposable(() => {
      this.holds.delete(hold)
      this.closeUnused()
    })
  }

  create(): OpenChat {
    return this.start(this.store.create())
  }

  resume({ id, child }: ChatAddress): OpenChat {
    const chat = this.find(id) ?? this.start(this.store.open(id))
    return child ? this.openChild(chat, child) : chat
  }

  openChild(parent: OpenChat, id: string): OpenChat {
    const { session, workspace } = parent.session.children.open(id)
    const known = this.all.find((chat) => chat.session === session)
    return known ?? this.add({ session, workspace, origin: { parent, id } })
  }

  fork(id: string, messageId: string): OpenChat {
    return this.start(this.store.fork(id, messageId))
  }

  /** The demo is given to `show` before its first message is sent. */
  async startDemo(show: (chat: OpenChat) => void): Promise<void> {
    const demo = createDemo(this.context.asAbsolutePath('dist/sample'), DEMO_PACE_MS)
    const log = new SessionStore(demo.home, [demo.root]).create()
    const chat = this.start(log, demo, await configOf(demo))
    show(chat)
    chat.send({ type: 'prompt', prompt: { text: DEMO_PROMPT } })
  }

  /** A session's folders are fixed, so one that is idle is reopened when the window's have changed. */
  followFolders(chat: OpenChat): void {
    if (chat.demo || chat.origin || chat.isBusy || this.childrenOf(chat).length > 0) return
    if (String(chat.workspace.roots) === String(this.roots)) return
    const { id } = chat.session
    this.replaced.fire({ chat, by: this.store.has(id) ? this.start(this.store.open(id)) : this.create() })
  }

  rename(id: string, title: string): void {
    this.resume({ id }).send({ type: 'rename', title })
  }

  async delete(id: string): Promise<void> {
    const chat = this.find(id)
    const family = chat ? [...this.childrenOf(chat), chat] : []
    await Promise.all(family.map((each) => this.close(each)))
    try {
      this.store.delete(id)
    } finally {
      for (const closed of family) this.replaced.fire({ chat: closed })
    }
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.all.map((chat) => this.close(chat)), this.hub.close()])
    this.terminal.dispose()
    this.dirtyWatch.dispose()
  }

  find(id: string): OpenChat | undefined {
    return this.topLevel.find(({ session }) => session.id === id)
  }

  private get roots(): Workspace['roots'] {
    const roots = openFolders()
    if (!roots) throw new Error('Open a folder for Tiller to work in.')
    return roots
  }

  private start(log: Log, demo?: Demo, demoConfig?: Config): OpenChat {
    const { configuration } = this
    const config = (): Config => demoConfig ?? configuration.config ?? fail(configuration.error)
    const model = (name?: string): Model => demo?.model ?? configuration.models.get(name)
    const shell = (): Shell => openShell(config(), { ...commandEnv(), ...demo?.env })
    const roots: Workspace['roots'] = demo ? [demo.root] : this.roots
    const workspace = editorWorkspace(roots, this.terminal.mirror(shell()))
    const keys = (): string[] => configuration.keys
    const session = openSession({
      workspace,
      // Children work at once, so their commands stay out of the terminal, where they would interleave.
      workspaceAt: (root) => (root === roots[0] ? editorWorkspace(roots, shell()) : worktreeWorkspace(root, shell())),
      log,
      env: process.env,
      assets: this.context.asAbsolutePath('dist'),
      config,
      model,
      keys,
      reloadConfig: async () => {
        if (demo) demoConfig = await configOf(demo)
        else await configuration.reload()
      },
      accounts: configuration.accounts,
      hub: demo ? undefined : this.hub,
      restricted: () => !demo && !vscode.workspace.isTrusted,
      unattended: false,
    })
    return this.add({ session, workspace, demo })
  }

  private add(parts: ChatParts): OpenChat {
    const opened = new OpenChat(parts, (chat, events) => {
      this.heard.fire({ chat, events })
      this.closeUnused()
    })
    this.open.add(opened)
    return opened
  }

  private childrenOf(parent: OpenChat): OpenChat[] {
    return this.all.filter(({ origin }) => origin?.parent === parent)
  }

  /** A chat that nothing shows carries on until its work ends. A child's work is its parent's to keep going. */
  private closeUnused(): void {
    const held = new Set([...this.holds].flatMap(({ chat }) => [chat, chat.origin?.parent]))
    for (const chat of this.open)
      if (!held.has(chat) && (chat.demo || chat.origin || !chat.isBusy)) void this.close(chat)
  }

  private close(chat: OpenChat): Promise<void> {
    this.open.delete(chat)
    return chat.close()
  }
}

const configOf = ({ variables, root }: Demo): Promise<Config> => loadConfig({ env: variables, root })

/** Without the extension host's own variables, which would make `code` and other Electron programs misbehave. */
function commandEnv(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(VSCODE_|ELECTRON_)/.test(name)))
}

function fail(error: unknown): never {
  throw error
}
