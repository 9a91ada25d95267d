/** The one place that assembles an engine. */
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Feature, SlashCommand } from '../core/feature'
import { redactKeys } from '../core/redact'
import type { Role } from '../core/role'
import { Session } from '../core/session'
import type { Engine } from '../core/thread'
import { createToolbox, type Toolbox } from '../core/toolbox'
import { contextFeature } from '../features/context'
import { diagnosticsFeature } from '../features/diagnostics'
import { goalFeature } from '../features/goal'
import { stuckFeature } from '../features/handoff/detect'
import { harnesses } from '../features/handoff/harness'
import { historyFeature } from '../features/history'
import { mcpFeature } from '../features/mcp'
import { memoryFeature } from '../features/memory'
import { mentionsFeature } from '../features/mentions'
import { Modes, roleFinder } from '../features/modes'
import { type Children, orchestrator } from '../features/orchestrator'
import { rulesFeature } from '../features/rules'
import { shareFeature } from '../features/share'
import { Library, skillFinder, skillsFeature } from '../features/skills'
import { tasksFeature } from '../features/tasks'
import { Undo } from '../features/undo'
import { web } from '../features/web'
import { workflows } from '../features/workflows'
import { keysIn } from '../models/endpoint'
import { storeGrants } from '../node/config'
import { SessionStore } from '../node/session-store'
import type { Offer, SkillInfo } from '../protocol/offer'
import { builtInTools } from '../tools'
import { authorityOf, modelOf } from './authority'
import { childrenHost } from './children'
import type { Inheritance, SessionOptions } from './options'
import { withoutKeys } from './processes'
import { workflowHost } from './workflows'

export type { SessionOptions } from './options'
export { openHub, openShell } from './processes'

export type TillerSession = Session & {
  undo: Undo
  children: Children<TillerSession>
  /** What can be chosen or invoked, as it now is on disk. */
  offer(): Promise<Offer>
}

export function openSession(options: SessionOptions, parent?: Inheritance): TillerSession {
  const { workspace, log, env, config, hub, unattended } = options
  const { roots } = parent ?? workspace
  const tillerHome = config().home
  const orchestrates = (): boolean => !parent && config().settings.experimental?.orchestrator === true

  const modes = new Modes(
    roleFinder([tillerHome, ...roots.map((root) => join(root, '.tiller'))], orchestrates),
    () => session.conversation.work,
  )
  const readable = (): string[] => library.foldersInUse()
  const authority = authorityOf(options, readable, parent)
  const { permissionsOf } = authority
  const places = { roots, tillerHome, userHome: env.HOME ?? homedir(), builtIn: join(options.assets, 'skills') }
  const library: Library = new Library(skillFinder(places), () => permissionsOf([modes.current]))

  /** A sub-agent's role comes on top of the mode, so it can never do more than the mode allows. */
  function actingAs(...own: Role[]): Pick<Engine, 'policy' | 'model'> {
    const roles = (): Role[] => [...own, modes.current]
    return { policy: authority.policyOf(roles), model: () => modelOf(options, roles()) }
  }

  const { policy, model } = actingAs()
  const undo = new Undo(workspace, log, () => session)
  const harness = harnesses({
    env: withoutKeys(env, config().settings),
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
    async existing() {
      const { skills } = await library.refresh()
      const known = library.forModel()
      return [...skills.map((skill) => ({ ...skill, isHidden: !known.includes(skill) })), ...commands()]
    },
  })
  const { children, feature: orchestration } = orchestrator(
    childrenHost({ options, modes, authority, openSession, session: () => session, isOn: orchestrates }),
  )
  const internet = web({ env, assets: options.assets, settings: () => config().settings })
  const workflow = workflows(
    workflowHost({
      ...{ options, roots, modes, authority, readable },
      web: internet,
      harnesses: () => harness.registered().map(({ name }) => name),
      own: () => ({ workspace, features, toolbox }),
      portable: () => features.filter((feature) => !local.includes(feature)),
    }),
  )
  const rules = rulesFeature(workspace, policy)
  const diagnostics = workspace.editor ? [diagnosticsFeature(workspace.editor)] : []
  /** These are about the user's own folder, and not about a workflow's worktree. */
  const local = [undo.feature, rules, ...diagnostics]
  const features: Feature[] = [
    modes.feature,
    undo.feature,
    contextFeature,
    skillsFeature(library, () => commands().map(({ name }) => name)),
    tasksFeature,
    harness.feature,
    ...(mcp ? [mcp] : []),
    internet.feature,
    mentionsFeature,
    rules,
    memory,
    historyFeature(store),
    parent?.feature ?? orchestration,
    ...diagnostics,
    stuckFeature(workspace),
    goalFeature(() => config().settings.goalRounds),
    ...(parent
      ? []
      : [shareFeature({ config, env, credentialFor: async (url) => options.accounts?.credentialFor(url) })]),
    ...(options.features ?? []),
    // Last, so that no script takes the name of a command.
    workflow.feature,
  ]
  const toolbox = createToolbox([...builtInTools(workspace), ...features.flatMap((feature) => feature.tools ?? [])])
  if (options.features) refuseNamesakes(toolbox)

  const envKeys = keysIn(env)
  const session: Session = new Session({
    ...{ workspace, log, features, toolbox, policy, model, unattended },
    castAs: (name) => ({ role: modes.agent(name), ...actingAs(modes.agent(name)) }),
    grant: (grants) => storeGrants(config(), grants).then(async () => void (await options.reloadConfig())),
    redact: (text) =>
      redactKeys(text, [
        ...envKeys,
        ...options.keys(),
        ...(options.accounts?.secrets ?? []),
        ...(hub?.vault.secrets ?? []),
      ]),
  })

  async function offer(): Promise<Offer> {
    await hub?.refresh()
    const [roles, { skipped }] = [await modes.refresh(), await library.refresh()]
    const scripts = await workflow.refresh()
    return {
      modes: roles.modes.map(({ name, description, model }) => ({ name, description, model })),
      commands: commands().map(({ name, description, unlisted }) => ({ name, description, unlisted })),
      skills: library.forUser().map(infoOf),
      workflows: scripts.filter(({ problem }) => !problem).map(infoOf),
      harnesses: harness.registered(),
      skipped: [
        ...roles.skipped,
        ...skipped,
        ...scripts.flatMap(({ path, problem }) => (problem ? { path, reason: problem } : [])),
      ],
    }
  }

  children.recoverIfFree()
  return Object.assign(session, { undo, children, offer })
}

/** A call would reach only the first of two tools with one name. */
function refuseNamesakes({ tools, specs }: Toolbox): void {
  for (const names of [tools, specs].map((list) => list.map(({ name }) => name))) {
    const taken = names.find((name, index) => names.indexOf(name) < index)
    if (taken) throw new Error(`There is already a tool named "${taken}". Give yours another name.`)
  }
}

const infoOf = ({ name, description, argumentHint, origin, path }: SkillInfo): SkillInfo => ({
  name,
  description,
  argumentHint,
  origin,
  path,
})

/** Loads what the first turn needs. For a front end that has time to spare while the user types. */
export async function preload(): Promise<void> {
  await Promise.all([import('openai'), import('minisearch'), import('stemmer'), import('node:http')])
}
