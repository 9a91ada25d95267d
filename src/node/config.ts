/** Gathers settings from every place that can hold them. docs/settings.md gives the order. */
import { hash } from 'node:crypto'
import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Managed } from '../core/managed'
import { expandHome, isInside } from '../core/paths'
import type { Permissions } from '../core/policy/host'
import { type Rule, rulesOf, type Settings } from '../core/settings'
import type { Grant } from '../protocol/entries'
import { approvalsPath, readApprovals, updateApprovals } from './approvals'
import { loadManaged, SYSTEM_POLICY } from './managed'
import { HOME_IN_PROJECT, isInReach, repositoryAround } from './project-reach'
import { realPath } from './real-path'
import { ConfigError, type Layer, readLayer, toLayer } from './settings-file'

type Env = NodeJS.ProcessEnv

/** Later ones win. */
const VARIABLES: [string, keyof Settings][] = [
  ['OPENAI_BASE_URL', 'baseUrl'],
  ['TILLER_BASE_URL', 'baseUrl'],
  ['TILLER_MODEL', 'model'],
  ['TILLER_MAX_TOKENS', 'maxTokens'],
  ['TILLER_TEMPERATURE', 'temperature'],
  ['TILLER_MAX_CONTEXT', 'maxContext'],
  ['TILLER_TIMEOUT_MS', 'timeoutMs'],
]

export const ORCHESTRATOR = 'TILLER_EXPERIMENTAL_ORCHESTRATOR'

/** What a project may set unasked. None of these can send data elsewhere, widen permissions or start a program. */
const HARMLESS = new Set<string>([
  'mcp',
  'model',
  'temperature',
  'maxTokens',
  'maxContext',
  'timeoutMs',
  'replayReasoning',
])

/** The variables that hold a setting which a project may set unasked. */
export const HARMLESS_VARIABLES = VARIABLES.flatMap(([name, setting]) => (HARMLESS.has(setting) ? name : []))

export interface ConfigSources {
  env: Env
  root: string
  /** The user's settings in the front end. */
  user?: Layer[]
  /** The project's settings for the front end. */
  project?: Layer[]
  /** Flags, or what the user has just picked. */
  overrides?: Layer[]
  /** For tests. No setting, flag or variable reaches it. */
  systemPolicy?: string
}

export interface Config {
  home: string
  root: string
  settings: Omit<Settings, 'permission'>
  /** As they would be without the organisation's policy, which tells what the user's own key was meant for. */
  unmanaged?: Settings
  permissions: Permissions
  /** The project's own settings that are not in force until the user approves them. */
  unapproved: Layer[]
  /** MCP servers are approved one by one, so they are kept apart from the other settings. */
  servers: { own: ServerList[]; project: ServerList[]; approved: string[]; disabled: string[] }
  warnings: string[]
  /** The organisation's policy, whose settings are already part of the others. */
  managed?: Managed
}

export interface ServerList {
  source: string
  entries: Record<string, unknown>
  isManaged?: boolean
}

export const tillerHome = (env: Env): string => resolve(expandHome(env.TILLER_HOME || join(homedir(), '.tiller')))

/**
 * Refuses a home that the project could fill with settings and approvals. Outside a repository an absolute path is
 * the user's choice of that one folder, but a relative one names another in every folder that they start in.
 */
export function trustedHome(env: Env, root: string): string {
  const home = tillerHome(env)
  if (!env.TILLER_HOME) return home
  const [folder, userHome] = [realPath(root), realPath(env.HOME || homedir())]
  const isFixed = isAbsolute(expandHome(env.TILLER_HOME))
  const project = repositoryAround(folder, userHome) ?? (isFixed || isInside(folder, userHome) ? undefined : folder)
  // The home may be a repository itself, with worktrees in it.
  if (!project || !isInReach(project, home) || (isFixed && project === realPath(home))) return home
  throw new ConfigError('TILLER_HOME', `${home} cannot be used: ${HOME_IN_PROJECT}`)
}

export const userConfigPath = (home: string): string => join(home, 'config.jsonc')

export async function loadConfig({
  env,
  root,
  user = [],
  project = [],
  overrides = [],
  systemPolicy = SYSTEM_POLICY,
}: ConfigSources): Promise<Config> {
  const home = trustedHome(env, root)
  const managed = await loadManaged(home, systemPolicy, env.TILLER_POLICY || undefined)
  const policy: Layer = { source: managed?.owner ?? '', settings: managed?.settings ?? {}, warnings: [] }
  const projectPath = join(root, '.tiller', 'config.jsonc')
  // In the home folder itself, the project's file is the user's own.
  const inProject = projectPath === userConfigPath(home) ? project : [await readLayer(projectPath), ...project]
  const projects = inProject.map(withoutServers)
  const approvals = readApprovals(approvalsPath(home, root))
  const unvetted = projects.filter((layer) => !approvals.settings.includes(fingerprint(layer)))
  const unapproved = unvetted.filter(needsApproval)
  const variables = VARIABLES.filter(([name]) => env[name]).map(([name, key]) => toLayer(name, { [key]: env[name] }))
  const orchestrator = env[ORCHESTRATOR]?.trim()
  if (orchestrator)
    variables.push(toLayer(ORCHESTRATOR, { experimental: { orchestrator: !/^(0|false|no|off)$/i.test(orchestrator) } }))
  const own = [await readLayer(userConfigPath(home)), ...user]
  const layers = [...own.map(withoutServers), ...projects, ...variables, ...overrides.map(withoutServers)]
  const inForce = layers.filter((layer) => !unapproved.includes(layer))
  const unmanaged = inForce.reduce(merge, {})
  const locked = withoutServers(policy)
  // What is locked is taken whole, with nothing from below merged into it.
  const { permission: _, ...settings } = { ...merge(unmanaged, locked), ...locked.settings }
  // A rule that allows everything is a level under another name.
  const keepsToLevel = ({ pattern, action = 'allow' }: Grant & Partial<Rule>): boolean =>
    !policy.settings.permissionLevel || action !== 'allow' || /[^*/.\s]/.test(pattern)
  return {
    home,
    root,
    settings,
    unmanaged,
    permissions: {
      level: settings.permissionLevel ?? 'standard',
      rules: layers
        .filter((layer) => !unvetted.includes(layer))
        .flatMap((layer) => rulesOf(layer.settings))
        .filter(keepsToLevel),
      limits: unvetted.flatMap((layer) => rulesOf(layer.settings)).filter(({ action }) => action !== 'allow'),
      grants: approvals.grants.filter(keepsToLevel),
      fixed: managed?.rules,
      managed,
    },
    unapproved,
    servers: {
      own: [...[...own, ...overrides].map(serversOf), { ...serversOf(policy), isManaged: true }],
      project: inProject.map(serversOf),
      approved: approvals.servers ?? [],
      disabled: approvals.disabledServers ?? [],
    },
    warnings: [...layers.flatMap((layer) => layer.warnings), ...inForce.flatMap((layer) => overruled(layer, policy))],
    managed,
  }
}

export function approveProjectSettings({ home, root, unapproved }: Config): Promise<void> {
  return updateApprovals(approvalsPath(home, root), ({ settings }) => settings.push(...unapproved.map(fingerprint)))
}

export function storeGrants({ home, root }: Config, added: Grant[]): Promise<void> {
  return updateApprovals(approvalsPath(home, root), ({ grants }) => {
    for (const { kind, pattern: typed } of added) {
      const pattern = typed.trim()
      const known = grants.some((grant) => grant.kind === kind && grant.pattern === pattern)
      if (pattern && !known) grants.push({ kind, pattern })
    }
  })
}

/** A layer that names an endpoint names it whole. Only OpenAI and Anthropic, which also name wires, suit a URL from below. */
function merge(below: Settings, { settings }: Layer): Settings {
  const { baseUrl, provider, providers } = settings
  return {
    ...below,
    ...(baseUrl && below.provider && { provider: undefined }),
    ...(provider && below.baseUrl && provider !== 'openai' && provider !== 'anthropic' && { baseUrl: undefined }),
    ...settings,
    ...(providers && { providers: { ...below.providers, ...providers } }),
  }
}

/** Rules and servers add up, so only the other settings can be overruled. */
function overruled({ source, settings }: Layer, policy: Layer): string[] {
  const { permission: _, mcp: __, ...locked } = policy.settings
  return Object.entries(locked).flatMap(([name, value]) => {
    const own = settings[name as keyof Settings]
    return own === undefined || isDeepStrictEqual(own, value)
      ? []
      : `${source}: "${name}" is locked by ${policy.source}, so yours is ignored.`
  })
}

const serversOf = ({ source, settings }: Layer): ServerList => ({ source, entries: settings.mcp?.servers ?? {} })

function withoutServers(layer: Layer): Layer {
  const { mcp, ...others } = layer.settings
  return { ...layer, settings: mcp?.exposure ? { ...others, mcp: { exposure: mcp.exposure } } : others }
}

const needsApproval = ({ settings }: Layer): boolean =>
  Object.keys(settings).some((name) => name !== 'permission' && !HARMLESS.has(name)) ||
  // It may name another provider.
  settings.model?.includes('/') ||
  rulesOf(settings).some(({ action }) => action === 'allow')

const fingerprint = ({ settings }: Layer): string => hash('sha256', JSON.stringify(settings))
