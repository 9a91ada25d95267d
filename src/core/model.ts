import type { Image, Replay, ToolCall, ToolSpec, Usage } from '../protocol/entries'

/**
 * A message is never changed once made, so a wire format may cache its translation by identity.
 * An assistant message's calls hold valid JSON, and their results follow it directly, in order.
 */
export type Message =
  | { role: 'user'; text: string; images?: Image[] }
  | { role: 'assistant'; text: string; calls: ToolCall[]; replay?: Replay }
  | { role: 'tool'; callId: string; text: string; images?: Image[] }

export interface ModelRequest {
  system: string
  tools: ToolSpec[]
  messages: Message[]
  /** The same for every request of a chat, so that a provider can route them to one cache. */
  cacheKey: string
}

export type ModelEvent =
  | { type: 'text' | 'reasoning'; delta: string }
  /** `delta` extends the arguments of the reply's call number `index`. */
  | { type: 'call'; index: number; name: string; delta: string }
  /** All that was streamed is void; attempt number `attempt` of `attempts` starts after the delay. */
  | { type: 'retry'; reason: string; delayMs: number; attempt: number; attempts: number }
  /** Something that the user should know, such as images being left out. */
  | { type: 'warning'; text: string }

export interface Reply {
  text: string
  reasoning?: string
  /** As received: an id may be empty or repeated, and arguments may be empty or broken. */
  calls: ToolCall[]
  /** The output limit cut the reply short. */
  truncated: boolean
  replay?: Replay
  /** As the provider reported it. */
  usage?: Usage
}

export interface Model {
  readonly name: string
  /** The context window in tokens, if it can be found out. Never rejects, and is quick to call again. */
  contextWindow(): Promise<number | undefined>
  /** Rejects with a `ModelError`, or with the signal's reason. */
  complete(request: ModelRequest, signal: AbortSignal, onEvent: (event: ModelEvent) => void): Promise<Reply>
}

export type ModelErrorKind = 'auth' | 'quota' | 'unknownModel' | 'overflow' | 'unreachable' | 'transient' | 'rejected'

/** Its message is for the user: it names the cause, in the provider's words where there are any. */
export class ModelError extends Error {
  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    /** For an overflow: the window that the provider stated, if it did. */
    readonly contextWindow?: number,
  ) {
    super(message)
  }
}
