/** The sessions that an orchestrator has started. Each has a log of its own, and its parent's says where it stands. */

export type ChildState =
  | ('queued' | 'preparing' | 'running')
  | ('done' | 'failed' | 'stuck' | 'cancelled' | 'interrupted')
  | ('merged' | 'discarded')

export interface Child {
  id: string
  title: string
  mode: string
  model?: string
  state: ChildState
  /** One line on how it ended, or on what it waits for. */
  detail?: string
  /** Absent outside git, where it works in the user's own folder. */
  branch?: string
  /** The folder that it works in, once there is one. */
  root?: string
  /** What it has changed, relative to that folder. */
  files: string[]
  /** How many of its log's entries the parent has had news of, and how many there were at its last merge. */
  heard?: number
  settledAt?: number
  /** A message that it has not been given yet. */
  pending?: string
  /** The parent has asked for something, and has not heard that it is done. */
  awaited?: boolean
}

/** A rewind leaves it as it is. News comes in the same entry as the state, so a crash can neither lose nor double it. */
export interface DelegatedEntry {
  type: 'delegated'
  child: Child
  mail?: Mail
}

/** It is in the inbox until a note has its id as the key. */
export interface Mail {
  id: string
  text: string
  /** It starts a turn, instead of waiting for the next. */
  wakes: boolean
}

export const isActive = ({ state }: Pick<Child, 'state'>): boolean =>
  state === 'queued' || state === 'preparing' || state === 'running'

export const isSettled = ({ state }: Pick<Child, 'state'>): boolean => state === 'merged' || state === 'discarded'
