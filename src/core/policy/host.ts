import type { Grant, PermissionLevel } from '../../protocol/entries'
import type { Managed } from '../managed'
import type { Rule } from '../settings'
import type { Workspace } from '../workspace'

/** What the user has decided. */
export interface Permissions {
  level: PermissionLevel
  /** The last that matches wins. */
  rules: Rule[]
  /** Rules that the user has not approved, which count only where they are stricter. */
  limits: Rule[]
  /** The rules of the mode, and of a sub-agent's role. In each the last that matches counts, where it is stricter. */
  roles?: Rule[][]
  grants: Grant[]
  /** The organisation's rules, which outrank the user's, their grants and their level. */
  fixed?: Rule[]
  managed?: Managed
}

/** Looks at what a command would find. */
export interface Probe {
  /** The names that a git command lists. It is `refused` if git rejects the arguments. */
  git(cwd: string, args: string[]): Promise<string[] | 'refused' | 'failed'>
}

export interface PolicyHost {
  workspace: Workspace
  probe: Probe
  /** The session's own folder, where long output is kept. */
  ownFolder: string
  /** These are asked at each call, so that a change takes effect mid-turn. */
  config(): { home: string; permissions: Permissions }
  /** Folders outside the workspace that may be read: those of the skills that are in use. */
  readable?(): string[]
  /** Why nothing may be edited or run, if that is so. With `readers`, read-only commands still may. */
  lock(): { reason: string; readers?: boolean } | undefined
}
