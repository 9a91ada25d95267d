import type { Workspace } from '../core/workspace'
import { Accounts } from '../features/accounts'
import type { Hub } from '../features/mcp'
import type { Config } from '../node/config'
import { diskWorkspace } from '../node/disk-workspace'
import { secretFile } from '../node/secret-file'
import { SessionStore } from '../node/session-store'
import { openSession, openShell, type TillerSession } from '../wiring'
import { type Models, openModels } from '../wiring/models'
import { type Flags, UsageError } from './options'

export interface Options {
  /** Of the chat to continue. */
  id?: string
  models?: Pick<Models, 'get' | 'keys'>
  accounts?: Accounts
  env?: NodeJS.ProcessEnv
  hub?: Hub
}

export function accountsHere(config: Config): Accounts {
  return new Accounts({
    home: config.home,
    secrets: secretFile(config.home),
    settings: () => config.settings,
    managed: () => config.managed,
  })
}

export function modelsHere(config: Config, flags: Flags, accounts: Accounts): Promise<Models> {
  const given = { key: flags['api-key'], model: flags.model }
  return openModels({ config: () => config, env: process.env, accounts, given })
}

/** A session in the working folder, with nobody to ask. */
export function openHere(config: Config, { id, models, accounts, env = process.env, hub }: Options): TillerSession {
  const store = new SessionStore(config.home, [config.root])
  if (id !== undefined && !store.has(id)) {
    throw new UsageError(`There is no chat "${id}" for this folder. "tiller sessions" lists those there are.`)
  }
  const workspaceAt = (root: string): Workspace => diskWorkspace([root], openShell(config, env))
  return openSession({
    workspace: workspaceAt(config.root),
    workspaceAt,
    log: id === undefined ? store.create() : store.open(id),
    env,
    assets: __dirname,
    config: () => config,
    // Only an answer to a question changes it.
    reloadConfig: async () => config,
    model: (name) => models?.get(name),
    keys: () => models?.keys ?? [],
    accounts,
    hub,
    unattended: true,
  })
}
