import type { Model } from '../core/model'
import type { Workspace } from '../core/workspace'
import type { Hub } from '../features/mcp'
import type { Config } from '../node/config'
import { diskWorkspace } from '../node/disk-workspace'
import { SessionStore } from '../node/session-store'
import { openSession, openShell, type TillerSession } from '../wiring'
import { UsageError } from './options'

interface Options {
  /** Of the chat to continue. */
  id?: string
  models?(name?: string): Model
  env?: NodeJS.ProcessEnv
  /** From the command line. */
  key?: string
  hub?: Hub
}

/** A session in the working folder, with nobody to ask. */
export function openHere(config: Config, { id, models, env = process.env, key, hub }: Options): TillerSession {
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
    model: (name) => models?.(name),
    keys: () => (key ? [key] : []),
    hub,
    unattended: true,
  })
}
