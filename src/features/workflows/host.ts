import type { Settings } from '../../core/settings'
import type { Engine, Thread } from '../../core/thread'
import type { Web } from '../../core/web'
import type { Worktree } from '../../node/worktrees'
import type { Workflow } from './catalogue'

/** The parts of the engine that differ from one folder to another. */
export interface Site extends Pick<Engine, 'workspace' | 'toolbox' | 'features'> {
  /** Throws if there is no such mode or kind of sub-agent. */
  cast(options: { mode?: string; model?: string }): Pick<Thread, 'policy' | 'model' | 'role'>
}

/** What workflows need of the engine. */
export interface Host {
  /** The folder that holds the sandbox's bundle. */
  assets: string
  find(): Promise<Workflow[]>
  settings(): Settings
  web: Web
  harnesses(): string[]
  /** The usual way to run the project's tests, if it has any. */
  testCommand(signal: AbortSignal): Promise<string | undefined>
  /** Without a root, the user's own folder. */
  site(root?: string): Site
  /** Without `from`, of the user's own folder. */
  worktree(slug: string, from?: string): Promise<Worktree>
  setUp(root: string, signal: AbortSignal): Promise<void>
}
