/** A run of a workflow. Its steps nest beneath one call, and these entries say where it stands and how to resume it. */

export interface WorkflowRun {
  id: string
  name: string
  args: unknown
  /** After a crash it still says `running`. */
  state: 'running' | 'done' | 'failed' | 'cancelled'
  /** Those that it has reached, the current one last. */
  phases: string[]
  agents: { running: number; done: number; failed: number }
  /** `cost` is absent when the price is unknown. */
  spent: { tokens: number; cost?: number }
  /** The worktrees that it left with unmerged work, each named as its branch is after `tiller/`. */
  kept?: string[]
}

/** What one call of a script gave. */
export interface JournalEntry {
  type: 'journal'
  /** The run, or the call that started a workflow within it. */
  scope: string
  /** No other entry of its scope has it. The keys of the calls that follow from this one are made with it. */
  index: number
  key: string
  value?: unknown
  error?: string
  /** In place of a result: the keys of earlier ones that no longer count. */
  forgets?: string[]
}

export type WorkflowEntry = { type: 'workflow'; run: WorkflowRun } | JournalEntry
