/** What callers see. It imports nothing, so that the published types stand alone. */

export interface LLMOptions {
  /** As the endpoint names it, or `provider/model`. */
  model?: string | undefined
  /** Goes only to `baseUrl`, or else to `provider`, or else to the provider in the model's name, or else to OpenAI. */
  apiKey?: string | undefined
  /** With its `/v1`. */
  baseUrl?: string | undefined
  /** Such as `anthropic` or `ollama`. Beside `baseUrl`, it picks the wire format. */
  provider?: string | undefined
  temperature?: number | undefined
  maxTokens?: number | undefined
}

/** A plain answer, or words and tool calls. */
export type ScriptedReply = string | { text?: string; calls?: { name: string; args?: Record<string, unknown> }[] }

/** Gives the next reply to the conversation so far. */
export type Script = (messages: readonly { role: 'user' | 'assistant' | 'tool'; text: string }[]) => ScriptedReply

export interface Tool<Args = Record<string, unknown>> {
  name: string
  description: string
  /** The JSON Schema of an object. `run` gets only arguments that meet it. By default there are none. */
  parameters?: Record<string, unknown>
  /** It changes nothing, so it may run in plan mode, and beside other calls. */
  readOnly?: boolean
  /** The model gets a string as it is, any other value as JSON, and the message of an error. */
  run(args: Args, context: { signal: AbortSignal }): unknown
}

export type Question =
  /** `detail` is what the sidebar would show, such as the diff of an edit. */
  | { kind: 'permission'; action: string; subject: string; reason: string; detail?: string }
  | { kind: 'choice'; text: string; options: string[] }

/** Only `true` gives permission. A string answers a choice, or denies permission and tells the model why. */
export type Answer = boolean | string | undefined

export interface ChatOptions {
  /** The folder to work in. By default, the working folder. */
  cwd?: string | undefined
  /** The mode to start in: `build`, `plan`, `compose` or one of your own. */
  mode?: string | undefined
  /** On top of the user's own, as with `--config`. */
  settings?: Record<string, unknown> | undefined
  tools?: readonly Tool[] | undefined
  /** The `sessionId` of a chat in this folder, to continue. */
  resume?: string | undefined
  /** Without it, whatever would ask is denied. The signal aborts when the turn is over. */
  onQuestion?: ((question: Question, context: { signal: AbortSignal }) => Answer | Promise<Answer>) | undefined
}

export type AgentEvent =
  | { type: 'text'; delta: string }
  | { type: 'reasoning'; delta: string }
  /** The request is being sent again, so the text and reasoning of the unfinished reply are void. */
  | { type: 'discard' }
  /** The model has made a call. Each is followed by a `tool_end` with the same id, even if it is denied. */
  | { type: 'tool_start'; id: string; name: string; args: Record<string, unknown> }
  /** `failed` ran and went badly, like a failing test. `error` could not run. */
  | {
      type: 'tool_end'
      id: string
      name: string
      outcome: 'ok' | 'failed' | 'error' | 'denied' | 'cancelled'
      output: string
    }
  /** The tokens of one request, and its cost in US dollars if the price is known. `input` includes `cached`. */
  | { type: 'usage'; input: number; cached: number; output: number; cost?: number }
  | { type: 'notice'; level: 'info' | 'warning'; text: string }
