/** A project on the disk, with its settings, models and MCP servers: what every front end but VS Code starts from. */
import type { Log } from '../core/log'
import type { Workspace } from '../core/workspace'
import { Accounts } from '../features/accounts'
import type { Hub } from '../features/mcp'
import { type Config, type ConfigSources, loadConfig } from '../node/config'
import { diskWorkspace } from '../node/disk-workspace'
import { secretFile } from '../node/secret-file'
import { SessionStore } from '../node/session-store'
import { openSession, type TillerSession } from './index'
import { Models, type ModelsHost } from './models'
import type { SessionOptions } from './options'
import { openHub, openShell } from './processes'

export interface LocalOptions extends ConfigSources, Pick<ModelsHost, 'given' | 'projectEndpoints'> {
  /** The folder of the built files. */
  assets: string
  /** More folders to work in. The settings, MCP servers and chats are those of `root`. */
  otherRoots?: string[]
  /** What the settings and models read in place of `env`. No command sees them. */
  variables?: NodeJS.ProcessEnv
}

const configOf = (options: LocalOptions): Promise<Config> =>
  loadConfig({ ...options, env: options.variables ?? options.env })

export class Local {
  readonly roots: Workspace['roots']
  readonly store: SessionStore
  readonly accounts: Accounts
  readonly models: Models
  readonly hub: Hub

  static async open(options: LocalOptions): Promise<Local> {
    const local = new Local(options, await configOf(options))
    await local.models.refresh()
    return local
  }

  private constructor(
    private readonly options: LocalOptions,
    public config: Config,
  ) {
    const { env, variables = env, root, otherRoots = [], given, projectEndpoints } = options
    const secrets = secretFile(config.home)
    const current = (): Config => this.config
    this.roots = [root, ...otherRoots]
    this.store = new SessionStore(config.home, this.roots)
    this.accounts = new Accounts({
      home: config.home,
      secrets,
      settings: () => this.config.settings,
      managed: () => this.config.managed,
    })
    this.models = new Models({ config: current, env: variables, accounts: this.accounts, given, projectEndpoints })
    this.hub = openHub({ env, secrets, config: current, roots: () => [root] })
  }

  /** Takes up what has changed on disk. */
  async reload(): Promise<void> {
    this.config = await configOf(this.options)
    await this.models.refresh()
  }

  openWorkspace(roots = this.roots): Workspace {
    return diskWorkspace(roots, openShell(this.config, this.options.env))
  }

  /** By default nobody is there to ask. */
  openSession(log: Log, own: Partial<SessionOptions> = {}): TillerSession {
    const { env, assets } = this.options
    const { accounts, hub, models } = this
    return openSession({
      ...{ log, env, assets, accounts, hub },
      workspace: own.workspace ?? this.openWorkspace(),
      workspaceAt: (folder) => this.openWorkspace([folder]),
      config: () => this.config,
      reloadConfig: () => this.reload(),
      model: (name) => models.get(name),
      keys: () => models.keys,
      unattended: true,
      ...own,
    })
  }

  /** Ends the MCP servers. Close the sessions too. */
  close(): Promise<void> {
    return this.hub.close()
  }
}
