import type { Feature } from '../core/feature'
import type { Log } from '../core/log'
import type { Model } from '../core/model'
import type { Policy } from '../core/permissions'
import type { Role } from '../core/role'
import type { Workspace } from '../core/workspace'
import type { Accounts } from '../features/accounts'
import type { Hub } from '../features/mcp'
import type { Config } from '../node/config'

/** What a front end gives a session. */
export interface SessionOptions {
  workspace: Workspace
  /** Makes a workspace with a shell of its own, for a child. */
  workspaceAt(root: string): Workspace
  log: Log
  env: NodeJS.ProcessEnv
  /** The folder that holds the built-in skills. */
  assets: string
  /** These are asked whenever they are needed, so that a change takes effect mid-chat. */
  config(): Config
  /** The chosen model, or another by name. It may throw a `ModelError` that says why there is none. */
  model(name?: string): Model | undefined
  /** Keys that did not come from the environment. */
  keys(): Iterable<string>
  /** Resolves once `config` gives what is now on disk. */
  reloadConfig(): Promise<unknown>
  accounts?: Accounts
  /** The MCP servers, which outlast the session. */
  hub?: Hub
  /** The front end's own. Child sessions get the same ones, so they must keep no state. */
  features?: Feature[]
  unattended: boolean
  /** The user does not trust the workspace, so nothing may be edited or run. */
  restricted?(): boolean
}

/** What a child session has from the one that started it. */
export interface Inheritance {
  /** The user's own folders, whose skills, modes and history it shares. */
  roots: Workspace['roots']
  /** They hold on top of its own mode. */
  roles(): Role[]
  /** What this denies stays denied, such as a file in the user's folder that a relative rule covers. */
  policy: Policy
  feature: Feature
}
