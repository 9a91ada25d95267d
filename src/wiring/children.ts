import { join } from 'node:path'
import { withCounterparts } from '../core/policy/counterparts'
import type { Role } from '../core/role'
import type { Session } from '../core/session'
import { DEFAULT_MAX_CHILDREN } from '../core/settings'
import { type Modes, ORCHESTRATOR } from '../features/modes'
import type { Host } from '../features/orchestrator'
import { CHILDREN_FOLDER, SessionLog } from '../node/session-log'
import { type Authority, RESTRICTED } from './authority'
import type { Inheritance, SessionOptions } from './options'
import { setUp, worktreeOf } from './processes'

interface Parent<S> {
  options: SessionOptions
  modes: Modes
  authority: Authority
  session(): Session
  isOn(): boolean
  openSession(options: SessionOptions, parent: Inheritance): S
}

export function childrenHost<S extends Session>(parent: Parent<S>): Host<S> {
  const { options, modes, authority } = parent
  const { workspace } = options
  const isOrchestrator = ({ name }: Role): boolean => name === ORCHESTRATOR
  /** The orchestrator only reads so that it delegates. Its children and its merges keep its rules alone. */
  const delegating = (): Role[] => modes.all.filter(isOrchestrator).map((mode) => ({ ...mode, readOnly: undefined }))
  const policy = withCounterparts(authority.policyOf(delegating), workspace, () => options.config().home)
  const inherited = { roots: workspace.roots, roles: delegating, policy }
  const log = (id: string): SessionLog =>
    new SessionLog(join(options.log.folder, CHILDREN_FOLDER, id), id, workspace.roots)

  return {
    ...{ workspace, log },
    parent: parent.session,
    isOn: parent.isOn,
    modes: () => modes.all.filter((mode) => !isOrchestrator(mode)),
    limit: () => options.config().settings.maxChildren ?? DEFAULT_MAX_CHILDREN,
    hasRepository: async () => (await import('../node/worktrees')).hasRepository(workspace.roots[0]),
    worktree: (id) => worktreeOf(options, id),
    setUp: (root, signal) => setUp(options, root, signal),
    mergePolicy: authority.policyOf(() => (isOrchestrator(modes.mode) ? delegating() : [modes.current])),

    refusal(byUser): string | undefined {
      if (options.restricted?.()) return RESTRICTED
      return byUser || isOrchestrator(modes.mode)
        ? undefined
        : 'That needs orchestrator mode, which only the user can choose.'
    },

    open(child, root, feature): ReturnType<Host<S>['open']> {
      const own = options.workspaceAt(root)
      const model: SessionOptions['model'] = (name) => options.model(child.model ?? name)
      const session = parent.openSession(
        { ...options, workspace: own, log: log(child.id), model },
        { ...inherited, feature },
      )
      return { session, workspace: own }
    },
  }
}
