/** The one place that assembles an engine. */
import type { Feature } from './core/feature'
import type { Log } from './core/log'
import { type Model, ModelError } from './core/model'
import { createPolicy } from './core/policy'
import { redactKeys } from './core/redact'
import { Session } from './core/session'
import { createToolbox } from './core/toolbox'
import type { Shell, Workspace } from './core/workspace'
import { contextFeature } from './features/context'
import { diagnosticsFeature } from './features/diagnostics'
import { mentionsFeature } from './features/mentions'
import { rulesFeature } from './features/rules'
import { Undo } from './features/undo'
import { KEY_VARIABLES } from './models/endpoint'
import { type Config, storeGrants } from './node/config'
import { diskProbe } from './node/probe'
import { createShell } from './node/shell'
import type { Grant } from './protocol/entries'
import { builtInTools } from './tools'

const RESTRICTED = 'The workspace is in Restricted Mode, where nothing is edited or run until the user trusts it.'

export interface SessionOptions {
  workspace: Workspace
  log: Log
  env: NodeJS.ProcessEnv
  /** These are asked whenever they are needed, so that a change takes effect mid-chat. */
  config(): Config
  model(): Model | undefined
  /** Keys that did not come from the environment. */
  keys(): Iterable<string>
  /** Resolves once `config` gives what is now on disk. */
  reloadConfig(): Promise<unknown>
  unattended: boolean
  /** The user does not trust the workspace, so nothing may be edited or run. */
  restricted?(): boolean
}

export type TillerSession = Session & { undo: Undo }

/** The slash commands that the engine itself answers, for a front end to offer. */
export const ENGINE_COMMANDS = contextFeature.commands ?? []

export function openSession({
  workspace,
  log,
  env,
  model: currentModel,
  keys,
  unattended,
  config,
  reloadConfig,
  restricted,
}: SessionOptions): TillerSession {
  const policy = createPolicy({
    workspace,
    probe: diskProbe,
    ownFolder: log.folder,
    config,
    lock: () => (restricted?.() ? { reason: RESTRICTED } : undefined),
  })
  const grant = async (grants: Grant[]): Promise<void> => {
    await storeGrants(config(), grants)
    await reloadConfig()
  }
  const undo = new Undo(workspace, log, () => session)
  const features: Feature[] = [
    undo.feature,
    contextFeature,
    mentionsFeature,
    rulesFeature(workspace, policy),
    ...(workspace.editor ? [diagnosticsFeature(workspace.editor)] : []),
  ]
  const toolbox = createToolbox([...builtInTools(workspace), ...features.flatMap((feature) => feature.tools ?? [])])
  const envKeys = KEY_VARIABLES.flatMap((name) => env[name] ?? [])
  const redact = (text: string): string => redactKeys(text, [...envKeys, ...keys()])
  const model = (): Model => {
    const current = currentModel()
    if (!current) throw new ModelError('auth', 'No model is connected.')
    return current
  }
  const session: Session = new Session({ workspace, log, toolbox, features, policy, grant, model, redact, unattended })
  return Object.assign(session, { undo })
}

/** The shell for a session's commands, which never see Tiller's keys. */
export function openShell({ settings }: Config, env: NodeJS.ProcessEnv): Shell {
  const withoutKeys = Object.entries(env).filter(([name]) => !KEY_VARIABLES.includes(name.toUpperCase()))
  return createShell({ program: settings.shell, env: Object.fromEntries(withoutKeys) })
}
