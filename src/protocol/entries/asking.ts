/** What Tiller asks of the user, and tells them of a turn's end. */
import type { StepLabel, View } from '../steps'
import type { Prompt } from './conversation'

/** What "Always allow" would allow from now on: commands, paths, names or hosts that match the pattern. */
export interface Grant {
  kind: 'bash' | 'edit' | 'read' | 'skill' | 'mcp' | 'web'
  pattern: string
}

/** A server on the web that a request would go to. */
export interface WebHost {
  /** With its port, unless that is the usual one. */
  host: string
  /** It is `unknown` if a proxy picks the address, and `chosen` if it is the user's own search back end. */
  reach: 'public' | 'private' | 'unknown' | 'chosen'
}

export type PermissionLevel = 'askBeforeEdits' | 'standard' | 'allowAll'

export type Question = {
  id: string
  /** The sub-agent's task, when it is a sub-agent that asks. */
  from?: string
  /** The id of the child session that asks, whose title is in `from`. Its question outlasts the parent's turn. */
  child?: string
} & (
  | {
      kind: 'permission'
      label: StepLabel
      reason: string
      view?: View
      grants?: Grant[]
      /** Allowing it holds for the rest of the chat. */
      web?: WebHost
    }
  | { kind: 'choice'; text: string; options: string[] }
)

export type Answer =
  /** With `grants`, which the user may have edited, it holds for the project from now on. */
  | { kind: 'allow'; grants?: Grant[] }
  /** Also declines a choice. The model is told the reason. */
  | { kind: 'deny'; reason?: string }
  | { kind: 'choice'; text: string }

/** A remedy that a front end offers as a button. */
export type Fix = 'retry' | 'connect' | 'pickModel' | 'newChat' | 'settings'

export interface Problem {
  message: string
  fixes: Fix[]
}

export interface TurnEndEntry {
  type: 'turn_end'
  outcome: 'done' | 'cancelled' | 'failed' | 'paused'
  problem?: Problem
  /** A message that was refused, for the user to correct. */
  returned?: Prompt
}
