/** The one place that assembles an engine. */
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Feature, SlashCommand } from './core/feature'
import type { Log } from './core/log'
import { type Model, ModelError } from './core/model'
import { createPolicy } from './core/policy'
import type { Permissions, PolicyHost } from './core/policy/host'
import { redactKeys } from './core/redact'
import type { Role } from './core/role'
import { Session } from './core/session'
import type { Engine } from './core/thread'
import { createToolbox } from './core/toolbox'
import type { Shell, Workspace } from './core/workspace'
import { contextFeature } from './features/context'
import { diagnosticsFeature } from './features/diagnostics'
import { goalFeature } from './features/goal'
import { stuckFeature } from './features/handoff/detect'
import { harnesses } from './features/handoff/harness'
import { historyFeature } from './features/history'
import { Hub, type HubHost, mcpFeature } from './features/mcp'
import { memoryFeature } from './features/memory'
import { mentionsFeature } from './features/mentions'
import { Modes, roleFinder } from './features/modes'
import { rulesFeature } from './features/rules'
import { Library, skillFinder, skillsFeature } from './features/skills'
import { tasksFeature } from './features/tasks'
import { Undo } from './features/undo'
import { KEY_VARIABLES, keysIn } from './models/endpoint'
import { type Config, storeGrants } from './node/config'
import { diskProbe } from './node/probe'
import { SessionStore } from './node/session-store'
import { createShell } from './node/shell'
import type { Offer } from './protocol/offer'
import { builtInTools } from './tools'

const RESTRICTED = 'The workspace is in Restricted Mode, where nothing is edited or run until the user trusts it.'

export interface SessionOptions {
  workspace: Workspace
  log: Log
  env: NodeJS.ProcessEnv
  /** The folder that holds the built-in skills. */
  assets: string
  /** These are asked whenever they are needed, so that a change takes effect mid-chat. */
  config(): Config
  /** The chosen model, or another of the same endpoint. */
  model(name?: string): Model | undefined
  /** Keys that did not come from the environment. */
  keys(): Iterable<string>
  /** Resolves once `config` gives what is now on disk. */
  reloadConfig(): Promise<unknown>
  /** The MCP servers, which outlast the session. */
  hub?: Hub
  unattended: boolean
  /** The user does not trust the workspace, so nothing may be edited or run. */
  restricted?(): boolean
}

export type TillerSession = Session & {
  undo: Undo
  /** What can be chosen or invoked, as it now is on disk. */
  offer(): Promise<Offer>
}

export function openSession(options: SessionOptions): TillerSession {
  const { workspace, log, env, config, hub, unattended } = options
  const { roots } = workspace
  const tillerHome = config().home

  const modes = new Modes(
    roleFinder([tillerHome, ...roots.map((root) => join(root, '.tiller'))]),
    () => session.conversation.work,
  )
  const permissionsOf = (roles: Role[]): Permissions => ({
    ...config().permissions,
    roles: roles.map(({ rules }) => rules),
  })
  const places = { roots, tillerHome, userHome: env.HOME ?? homedir(), builtIn: join(options.assets, 'skills') }
  const library = new Library(skillFinder(places), () => permissionsOf([modes.current]))

  /** A sub-agent's role comes on top of the mode, so it can never do more than the mode allows. */
  function actingAs(...own: Role[]): Pick<Engine, 'policy' | 'model'> {
    const roles = (): Role[] => [...own, modes.current]
    const policy = createPolicy({
      workspace,
      probe: diskProbe,
      ownFolder: log.folder,
      config: () => ({ home: tillerHome, permissions: permissionsOf(roles()) }),
      readable: () => library.foldersInUse(),
      lock: () => (options.restricted?.() ? { reason: RESTRICTED } : readOnlyLock(roles())),
    })
    return { policy, model: () => options.model(roles().find((role) => role.model)?.model) ?? noModel() }
  }

  const { policy, model } = actingAs()
  const undo = new Undo(workspace, log, () => session)
  const harness = harnesses({
    env: withoutKeys(env),
    permissions: () => permissionsOf([modes.mode]),
    changesRecorded: () => undo.settle(),
  })
  const mcp =
    hub &&
    mcpFeature({
      hub,
      permissions: ({ role }) => permissionsOf([...(role ? [role] : []), modes.current]),
      isNative: () => config().settings.mcp?.exposure === 'native',
    })
  const commands = (): SlashCommand[] => features.flatMap((feature) => feature.commands ?? [])
  const store = new SessionStore(tillerHome, roots)
  const memory = memoryFeature({
    ...{ workspace, env, store },
    places: { ...places, root: roots[0] },
    tokens: () => config().settings.memoryTokens,
    existing: async () => [...(await library.refresh()).skills, ...commands()],
  })
  const features: Feature[] = [
    modes.feature,
    undo.feature,
    contextFeature,
    skillsFeature(library, () => commands().map(({ name }) => name)),
    tasksFeature,
    harness.feature,
    ...(mcp ? [mcp] : []),
    mentionsFeature,
    rulesFeature(workspace, policy),
    memory,
    historyFeature(store),
    ...(workspace.editor ? [diagnosticsFeature(workspace.editor)] : []),
    stuckFeature(workspace),
    goalFeature(() => config().settings.goalRounds),
  ]

  const envKeys = keysIn(env)
  const session: Session = new Session({
    ...{ workspace, log, features, policy, model, unattended },
    toolbox: createToolbox([...builtInTools(workspace), ...features.flatMap((feature) => feature.tools ?? [])]),
    castAs: (name) => ({ role: modes.agent(name), ...actingAs(modes.agent(name)) }),
    grant: (grants) => storeGrants(config(), grants).then(async () => void (await options.reloadConfig())),
    redact: (text) => redactKeys(text, [...envKeys, ...options.keys(), ...(hub?.vault.secrets ?? [])]),
  })

  async function offer(): Promise<Offer> {
    await hub?.refresh()
    const [roles, { skipped }] = [await modes.refresh(), await library.refresh()]
    return {
      modes: roles.modes.map(({ name, description, model }) => ({ name, description, model })),
      commands: commands().map(({ name, description, unlisted }) => ({ name, description, unlisted })),
      skills: library.forUser().map(({ name, description, argumentHint, origin, path }) => ({
        name,
        description,
        argumentHint,
        origin,
        path,
      })),
      harnesses: harness.registered(),
      skipped: [...roles.skipped, ...skipped],
    }
  }

  return Object.assign(session, { undo, offer })
}

function readOnlyLock(roles: Role[]): ReturnType<PolicyHost['lock']> {
  const reason = roles.find((role) => role.readOnly)?.readOnly
  return reason ? { reason, readers: true } : undefined
}

function noModel(): never {
  throw new ModelError('auth', 'No model is connected.')
}

/** The shell for a session's commands, which never see Tiller's keys. */
export function openShell({ settings }: Config, env: NodeJS.ProcessEnv): Shell {
  return createShell({ program: settings.shell, env: withoutKeys(env) })
}

/** The MCP servers of a window or a command line, which never see Tiller's keys either. */
export const openHub = (host: HubHost): Hub => new Hub({ ...host, env: withoutKeys(host.env) })

const withoutKeys = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !KEY_VARIABLES.includes(name.toUpperCase())))
