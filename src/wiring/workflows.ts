import { join } from 'node:path'
import type { Feature } from '../core/feature'
import { withCounterparts } from '../core/policy/counterparts'
import type { Role } from '../core/role'
import type { Thread } from '../core/thread'
import { createToolbox } from '../core/toolbox'
import type { Web } from '../core/web'
import type { Workspace } from '../core/workspace'
import { testCommand } from '../features/handoff/suite'
import type { Modes } from '../features/modes'
import { rulesFeature } from '../features/rules'
import { findWorkflows, type Host, type Site } from '../features/workflows'
import { builtInTools } from '../tools'
import { type Authority, authorityOf, modelOf } from './authority'
import type { SessionOptions } from './options'
import { setUp, worktreeOf } from './processes'

interface Parts {
  options: SessionOptions
  roots: Workspace['roots']
  modes: Modes
  authority: Authority
  web: Web
  harnesses(): string[]
  readable(): string[]
  own(): Omit<Site, 'cast'>
  /** Those that hold in any folder. */
  portable(): Feature[]
}

export function workflowHost(parts: Parts): Host {
  const { options, roots, modes, web, harnesses } = parts

  /** An agent's role comes on top of the chat's mode, so it can never do more than that allows. */
  const casting =
    ({ policyOf }: Authority): Site['cast'] =>
    ({ mode, model }): Pick<Thread, 'policy' | 'model' | 'role'> => {
      const role = mode === undefined ? undefined : modes.forAgent(mode)
      const roles = (): Role[] => [...(role ? [role] : []), modes.current]
      return { role, policy: policyOf(roles), model: () => modelOf(options, roles(), model) }
    }

  function site(root?: string): Site {
    if (root === undefined) return { ...parts.own(), cast: casting(parts.authority) }
    const workspace = options.workspaceAt(root)
    const policy = parts.authority.policyOf(() => [modes.current])
    const above = { roles: () => [], policy: withCounterparts(policy, options.workspace, () => options.config().home) }
    const cast = casting(authorityOf({ ...options, workspace }, parts.readable, above))
    const features = [...parts.portable(), rulesFeature(workspace, cast({}).policy)]
    const toolbox = createToolbox([...builtInTools(workspace), ...features.flatMap(({ tools = [] }) => tools)])
    return { workspace, features, toolbox, cast }
  }

  return {
    ...{ web, harnesses, site },
    testCommand: (signal) => testCommand(options.workspace, signal),
    assets: options.assets,
    settings: () => options.config().settings,
    worktree: (slug, from) => worktreeOf(options, slug, from),
    setUp: (root, signal) => setUp(options, root, signal),
    find: () =>
      findWorkflows(join(options.assets, 'workflows'), [
        [join(options.config().home, 'workflows'), 'user'],
        ...roots.map((root): [string, 'project'] => [join(root, '.tiller', 'workflows'), 'project']),
      ]),
  }
}
