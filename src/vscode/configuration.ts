import { homedir } from 'node:os'
import * as vscode from 'vscode'
import type { Model } from '../core/model'
import { Settings } from '../core/settings'
import { Accounts } from '../features/accounts'
import { baseUrlOf, keyFromEnv, modelOptions } from '../models/endpoint'
import { modelFamily } from '../models/family'
import { type Config, loadConfig, tillerHome } from '../node/config'
import { type Layer, toLayer } from '../node/settings-file'
import { openFolders } from './workspace'

export const USER_SETTINGS = 'Your VS Code settings'
export const WORKSPACE_SETTINGS = "This workspace's VS Code settings"

const secretName = (baseUrl: string): string => `key:${baseUrl}`

/** The window's settings, its keys, and the model that they add up to. */
export class Configuration implements vscode.Disposable {
  /** The last that loaded. */
  config?: Config
  /** Why the latest load failed. */
  error?: unknown
  models?: (name?: string) => Model
  readonly accounts: Accounts
  readonly keys = new Set<string>()

  private readonly changed = new vscode.EventEmitter<void>()
  readonly onDidChange = this.changed.event
  private readonly stored = new Map<string, Thenable<string | undefined>>()
  private readonly listeners: vscode.Disposable
  /** What the user picked in this window, which beats even the environment. */
  private picked: Settings = {}
  private modelIdentity?: string
  private loading: Promise<void> = Promise.resolve()

  constructor(private readonly secrets: vscode.SecretStorage) {
    this.accounts = new Accounts({
      home: tillerHome(process.env),
      secrets,
      settings: () => this.config?.settings ?? {},
    })
    const reload = (): Promise<void> => this.reload()
    this.listeners = vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (!event.affectsConfiguration('tiller')) return
        const settings = vscode.workspace.getConfiguration('tiller')
        const isStill = ([name, value]: [string, unknown]): boolean => settings.inspect(name)?.globalValue === value
        this.picked = Object.fromEntries(Object.entries(this.picked).filter(isStill))
        void reload()
      }),
      secrets.onDidChange(({ key }) => this.stored.delete(key) && reload()),
      vscode.workspace.onDidSaveTextDocument(({ fileName }) => fileName.endsWith('.jsonc') && reload()),
      vscode.workspace.onDidChangeWorkspaceFolders(reload),
      vscode.workspace.onDidGrantWorkspaceTrust(reload),
    )
  }

  get model(): Model | undefined {
    return this.models?.()
  }

  get baseUrl(): string {
    return baseUrlOf(this.config?.settings ?? {}, process.env)
  }

  reload(): Promise<void> {
    this.loading = this.loading.then(async () => {
      this.error = await this.load().catch((error: unknown) => error)
      this.changed.fire()
    })
    return this.loading
  }

  async keyFor(baseUrl: string): Promise<string | undefined> {
    const name = secretName(baseUrl)
    // A desktop without a keyring fails here, and the environment's key must still work.
    const stored = this.stored.get(name) ?? this.secrets.get(name).then(undefined, () => undefined)
    this.stored.set(name, stored)
    const key = (await stored) ?? keyFromEnv(baseUrl, process.env)
    if (key) this.keys.add(key)
    return key
  }

  async storeKey(baseUrl: string, key: string): Promise<void> {
    await this.secrets.store(secretName(baseUrl), key)
    this.stored.set(secretName(baseUrl), Promise.resolve(key))
  }

  /** Stores the choice in the user's settings. */
  async pick(choice: Settings): Promise<void> {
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
    const config = await loadConfig({
      env: process.env,
      root: openFolders()?.[0] ?? homedir(),
      user: [editorLayer(USER_SETTINGS, 'globalValue')],
      project: [editorLayer(WORKSPACE_SETTINGS, 'workspaceValue')],
      overrides: [toLayer(USER_SETTINGS, this.picked)],
    })
    const baseUrl = baseUrlOf(config.settings, process.env)
    const options = modelOptions(config.settings, baseUrl, await this.keyFor(baseUrl))
    this.config = config
    // The same model object is kept while it can be, since it remembers what its server accepts.
    const identity = JSON.stringify(options)
    if (identity !== this.modelIdentity) this.models = 'missing' in options ? undefined : modelFamily(options)
    this.modelIdentity = identity
  }
}

function editorLayer(source: string, scope: 'globalValue' | 'workspaceValue'): Layer {
  const settings = vscode.workspace.getConfiguration('tiller')
  return toLayer(
    source,
    Object.fromEntries(Object.keys(Settings.shape).map((name) => [name, settings.inspect(name)?.[scope]])),
  )
}
