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

/** What must hold before a turn may end. It goes once it is met. */
export interface Goal {
  condition: string
  /** The condition is a command that must exit with 0. Otherwise a judge decides. */
  isCommand: boolean
  /** How often the model has been sent back to work, and how often it may be. */
  round: number
  rounds: number
  /** Why it was not met at the last check. */
  verdict?: string
  /** Tiller gave up, when the user had sent this many messages. Nothing is checked until it is resumed. */
  stoppedAt?: number
}

export const goalProgress = ({ round, rounds, stoppedAt }: Goal): string =>
  stoppedAt !== undefined ? 'Stopped' : round > 0 ? `Round ${round} of ${rounds}` : 'First try'

/** Where the work stands. It is part of the conversation, so a rewind takes it back too. */
export interface Work {
  /** In order, each before those beneath it. */
  tasks?: Task[]
  proposal?: Proposal
  /** What the model has noted for this chat alone. */
  notes?: string[]
  /** Only in compose mode. */
  phase?: Phase
  goal?: Goal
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
