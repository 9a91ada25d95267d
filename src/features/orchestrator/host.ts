import type { Feature } from '../../core/feature'
import type { Log } from '../../core/log'
import type { Policy } from '../../core/permissions'
import type { Role } from '../../core/role'
import type { Session } from '../../core/session'
import type { Workspace } from '../../core/workspace'
import type { Worktree } from '../../node/worktrees'
import type { Child } from '../../protocol/entries'

export interface Opened<S extends Session> {
  session: S
  workspace: Workspace
}

/** What the orchestrator needs of the engine. `S` is the kind of session that it is given. */
export interface Host<S extends Session = Session> {
  workspace: Workspace
  parent(): Session
  isOn(): boolean
  /** Why no work may be given out or merged just now, if that is so. */
  refusal(byUser: boolean): string | undefined
  /** The modes that a child may have. */
  modes(): Role[]
  limit(): number
  log(id: string): Log
  open(child: Child, root: string, own: Feature): Opened<S>
  hasRepository(): Promise<boolean>
  worktree(id: string): Promise<Worktree>
  /** Runs the user's set-up command, if there is one. */
  setUp(root: string, signal: AbortSignal): Promise<void>
  /** Judges the files that a merge would change in the user's folder. */
  mergePolicy: Policy
}
