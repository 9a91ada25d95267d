/** What a session may do, and with which model, in each combination of roles. */
import { type Model, ModelError } from '../core/model'
import type { Policy } from '../core/permissions'
import { createPolicy } from '../core/policy'
import type { Permissions, PolicyHost } from '../core/policy/host'
import { judgeInWorktree } from '../core/policy/worktree'
import type { Role } from '../core/role'
import { SAME_PROVIDER } from '../models/names'
import { diskProbe } from '../node/probe'
import type { Inheritance, SessionOptions } from './options'

export const RESTRICTED =
  'The workspace is in Restricted Mode, where nothing is edited or run until the user trusts it.'

export interface Authority {
  permissionsOf(roles: Role[]): Permissions
  policyOf(roles: () => Role[]): Policy
}

/** `readable` gives the folders outside the workspace that may be read. */
export function authorityOf(
  options: SessionOptions,
  readable: () => string[],
  parent?: Pick<Inheritance, 'roles' | 'policy'>,
): Authority {
  const { workspace, log, config } = options
  const withInherited = (roles: Role[]): Role[] => [...roles, ...(parent?.roles() ?? [])]
  const permissionsOf = (roles: Role[]): Permissions => ({
    ...config().permissions,
    roles: withInherited(roles).map(({ rules }) => rules),
  })

  function lock(roles: Role[]): ReturnType<PolicyHost['lock']> {
    if (options.restricted?.()) return { reason: RESTRICTED }
    const reason = withInherited(roles).find((role) => role.readOnly)?.readOnly
    return reason ? { reason, readers: true } : undefined
  }

  function policyOf(roles: () => Role[]): Policy {
    const own = createPolicy({
      ...{ workspace, readable },
      probe: diskProbe,
      ownFolder: log.folder,
      config: () => ({ home: config().home, permissions: permissionsOf(roles()) }),
      lock: () => lock(roles()),
    })
    if (!parent) return own
    return async (effects) => {
      const [verdict, above] = await Promise.all([own(effects), parent.policy(effects)])
      return [verdict, above, judgeInWorktree(effects)].find(({ kind }) => kind === 'deny') ?? verdict
    }
  }

  return { permissionsOf, policyOf }
}

/** The first role that names one decides, unless the model is given. */
export function modelOf(options: SessionOptions, roles: Role[], given?: string): Model {
  const role = roles.find((each) => each.model)
  const model = options.model(given ?? (role?.isProjects ? SAME_PROVIDER + role.model : role?.model))
  if (!model) throw new ModelError('auth', 'No model is connected.')
  return model
}
