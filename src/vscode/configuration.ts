import { homedir } from 'node:os'
import * as vscode from 'vscode'
import { whoLocked } from '../core/managed'
import type { Model } from '../core/model'
import { Settings } from '../core/settings'
import { Accounts } from '../features/accounts'
import { type Config, loadConfig, tillerHome } from '../node/config'
import { type Layer, toLayer } from '../node/settings-file'
import { Models } from '../wiring/models'
import { editorModels } from './lm'
import { openFolders } from './workspace'

const USER_SETTINGS = 'Your VS Code settings'
const WORKSPACE_SETTINGS = "This workspace's VS Code settings"

type Values = Record<string, unknown>

/** The window's settings, its keys, and the model that they add up to. */
export class Configuration implements vscode.Disposable {
  /** The last that loaded. */
  config?: Config
  /** Why the latest load failed. */
  error?: unknown
  readonly models: Models
  readonly accounts: Accounts

  private readonly changed = new vscode.EventEmitter<void>()
  readonly onDidChange = this.changed.event
  private readonly listeners: vscode.Disposable
  /** What the user picked in this window, which beats even the environment. */
  private picked: Settings = {}
  /** The settings that the models were last worked out from. Secret storage is too slow to ask at every reload. */
  private modelsFor?: string
  /** Kept until they change, since VS Code takes milliseconds to gather them and every message reloads. */
  private inEditor?: { globalValue?: Values; workspaceValue?: Values }
  private loading: Promise<void> = Promise.resolve()

  constructor(secrets: vscode.SecretStorage) {
    this.accounts = new Accounts({
      home: tillerHome(process.env),
      secrets,
      settings: () => this.config?.settings ?? {},
      managed: () => this.config?.managed,
    })
    this.models = new Models({
      config: () => this.config ?? { settings: {} },
      env: process.env,
      accounts: this.accounts,
      editor: editorModels,
    })
    const reload = (): Promise<void> => this.reload()
    this.listeners = vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration((event) => {
        this.inEditor = undefined
        if (!event.affectsConfiguration('tiller')) return
        const settings = vscode.workspace.getConfiguration('tiller')
        const isStill = ([name, value]: [string, unknown]): boolean => settings.inspect(name)?.globalValue === value
        this.picked = Object.fromEntries(Object.entries(this.picked).filter(isStill))
        void reload()
      }),
      secrets.onDidChange(() => this.reloadAccounts()),
      vscode.workspace.onDidSaveTextDocument(({ fileName }) => fileName.endsWith('.jsonc') && reload()),
      vscode.workspace.onDidChangeWorkspaceFolders(reload),
      vscode.workspace.onDidGrantWorkspaceTrust(reload),
    )
  }

  get model(): Model | undefined {
    return this.config && !this.models.missing() ? this.models.get() : undefined
  }

  get baseUrl(): string {
    return this.models.provider.baseUrl
  }

  get keys(): string[] {
    return [...this.models.keys, ...this.accounts.secrets]
  }

  reload(): Promise<void> {
    this.loading = this.loading.then(async () => {
      this.error = await this.load().catch((error: unknown) => error)
      this.changed.fire()
    })
    return this.loading
  }

  /** After a key or a sign-in has changed. */
  reloadAccounts(): Promise<void> {
    this.loading = this.loading.then(() => {
      this.modelsFor = undefined
    })
    return this.reload()
  }

  isLocked(name: keyof Settings): boolean {
    return whoLocked(this.config?.managed, name) !== undefined
  }

  assertUnlocked(...names: string[]): void {
    for (const name of names) {
      const owner = whoLocked(this.config?.managed, name)
      if (owner) throw new Error(`${owner} has locked the setting "${name}".`)
    }
  }

  /** Stores the choice in the user's settings. */
  async pick(choice: Settings): Promise<void> {
    this.assertUnlocked(...Object.keys(choice))
    const settings = vscode.workspace.getConfiguration('tiller')
    for (const [name, value] of Object.entries(choice))
      await settings.update(name, value, vscode.ConfigurationTarget.Global)
    this.picked = { ...this.picked, ...choice }
    await this.reload()
  }

  dispose(): void {
    this.listeners.dispose()
    this.changed.dispose()
  }

  private async load(): Promise<void> {
    this.inEditor ??= vscode.workspace.getConfiguration().inspect<Values>('tiller')
    const config = await loadConfig({
      env: process.env,
      root: openFolders()?.[0] ?? homedir(),
      user: [editorLayer(USER_SETTINGS, this.inEditor?.globalValue)],
      project: [editorLayer(WORKSPACE_SETTINGS, this.inEditor?.workspaceValue)],
      overrides: [toLayer(USER_SETTINGS, this.picked)],
    })
    this.config = config
    const identity = JSON.stringify([config.settings, config.managed])
    if (identity !== this.modelsFor) await this.models.refresh()
    this.modelsFor = identity
  }
}

function editorLayer(source: string, values: Values = {}): Layer {
  return toLayer(source, Object.fromEntries(Object.keys(Settings.shape).map((name) => [name, values[name]])))
}
