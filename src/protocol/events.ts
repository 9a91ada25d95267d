/** Commands go into a session and events come out. */
import type { Answer, Entry, Prompt, Usage } from './entries'
import type { StepLabel } from './steps'

/** Broadcast but never stored: a later entry says all that a delta said. */
export type Delta =
  | { type: 'turn_start' }
  /** What the turn is waiting for, or nothing any more. `until` is when a back-off ends, in epoch milliseconds. */
  | { type: 'status'; text: string; until?: number }
  | { type: 'text'; delta: string }
  | { type: 'reasoning'; delta: string }
  /** A call whose arguments are still arriving. `delta` extends its preview, such as the file being written. */
  | { type: 'draft'; index: number; label: StepLabel; delta: string }
  /** The reply so far is void, and the request will be sent again. */
  | { type: 'discard' }
  | { type: 'tool_start'; callId: string }
  | { type: 'output'; callId: string; delta: string }
  | { type: 'child_delta'; callId: string; delta: Delta }
  /** What a child session is doing, and what it has changed so far. */
  | { type: 'child_progress'; id: string; step?: string; files: string[] }

export type SessionEvent = Entry | Delta

const DELTAS: Record<Delta['type'], true> = {
  turn_start: true,
  status: true,
  text: true,
  reasoning: true,
  draft: true,
  discard: true,
  tool_start: true,
  output: true,
  child_delta: true,
  child_progress: true,
}

export const isDelta = (event: SessionEvent): event is Delta => event.type in DELTAS

/** The event as it belongs to the steps beneath a call. */
export const nested = (callId: string, event: SessionEvent): SessionEvent =>
  isDelta(event) ? { type: 'child_delta', callId, delta: event } : { type: 'child', callId, entry: event }

export const usageOf = (event: SessionEvent): Usage | undefined =>
  event.type === 'child' ? usageOf(event.entry) : 'usage' in event ? event.usage : undefined

export type Command =
  /** Starts a turn. During one it is queued, or with `steer` joins the next step. */
  | { type: 'prompt'; prompt: Prompt; steer?: boolean; byAgent?: boolean }
  /** Sends a queued prompt now: it steers the running turn, or starts one. */
  | { type: 'steer'; id: string }
  | { type: 'unqueue'; id: string }
  | { type: 'answer'; id: string; answer: Answer }
  | { type: 'cancel' }
  /** Carries on from where a failed or stopped turn left off. */
  | { type: 'retry' }
  /** Takes effect at the next call, also during a turn. */
  | { type: 'configure'; mode: string }
  /** Closes the Handoff dialog, and leaves the turn as it is. */
  | { type: 'dismiss' }
  | { type: 'rename'; title: string }
