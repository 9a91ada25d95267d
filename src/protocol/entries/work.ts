/** Where a piece of work stands. */
import type { Outcome, StepLabel } from '../steps'

export interface Task {
  /** Such as T1, or T1.2 beneath it. */
  id: string
  title: string
  status: 'open' | 'doing' | 'blocked' | 'done' | 'dropped'
  /** The tasks that it waits for. */
  after?: string[]
}

/** A document for the user to edit and approve. */
export interface Proposal {
  /** "plan" or "spec". */
  noun: string
  title: string
  path: string
  /** Of the text as the model wrote it. */
  hash: string
  /** The mode in which it was made. */
  mode: string
  approved?: boolean
}

export const PHASES = ['decide', 'spec', 'implement', 'verify', 'review', 'report'] as const
export type Phase = (typeof PHASES)[number]

/** Where the work stands. It is part of the conversation, so a rewind takes it back too. */
export interface Work {
  /** In order, each before those beneath it. */
  tasks?: Task[]
  proposal?: Proposal
  /** What the model has noted for this chat alone. */
  notes?: string[]
  /** Only in compose mode. */
  phase?: Phase
}

/** Why the turn was paused. It stands until the user's next message, a retry, a rewind or a dismissal. */
export interface StuckEntry {
  type: 'stuck'
  /** `requested` is the user's own `/handoff`. */
  pattern: 'repetition' | 'noProgress' | 'lost' | 'unverified' | 'requested'
  /** One sentence on what was seen. */
  explanation: string
  /** The steps behind it, oldest first. */
  steps: { callId: string; label: StepLabel; outcome: Outcome }[]
  /** In this turn. `cost` is absent when the price is unknown. */
  spent: { steps: number; tokens: number; cost?: number; ms: number }
  /** The call with which the loop began, to rewind to. */
  loopStart?: string
  /** The command that must pass. */
  check?: string
  /** For another agent: the goal, the state, what was tried, and the check. */
  brief: string
}

/** Where the work with another agent stands, so that more can be sent to the same thread. */
export interface HarnessEntry {
  type: 'harness'
  name: string
  /** The agent's own id for the thread. */
  thread: string
  /** The command that must pass. */
  check?: string
  /** What it printed, if it failed after the agent's last turn. */
  failure?: string
}
