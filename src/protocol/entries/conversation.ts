/** What the user, the model and the tools said. */
import type { Location, Outcome, StepLabel, View } from '../steps'

export interface Image {
  mediaType: string
  /** Base64. */
  data: string
}

/** Context that goes with a message: a selection, a mentioned file, a pasted image. */
export interface Attachment {
  label: string
  kind?: 'skill'
  location?: Location
  text?: string
  image?: Image
  memo?: Memo
}

export interface Prompt {
  text: string
  attachments?: Attachment[]
}

export interface QueuedPrompt extends Prompt {
  id: string
  /** Joins the running turn at its next step, instead of waiting for its end. */
  steer: boolean
  /** Another agent wrote it, so it has none of the user's rights, such as to run a slash command. */
  byAgent?: boolean
}

export interface ToolSpec {
  name: string
  description: string
  parameters: Record<string, unknown>
}

export interface ToolCall {
  id: string
  name: string
  /** JSON text, as the model wrote it. */
  arguments: string
}

/** Fields that one provider wants back unchanged, such as signed reasoning. No other provider sees them. */
export interface Replay {
  origin: string
  data: unknown
}

export interface Usage {
  /** Includes the cached tokens. */
  input: number
  cached: number
  output: number
  /** US dollars. Absent when the price is unknown. */
  cost?: number
  /** The provider gave no believable count. */
  estimated?: boolean
}

export type ContextParts = Record<'instructions' | 'tools' | 'messages' | 'results', number>

/** What later calls need to know about a result. */
export interface Memo {
  /** The model has seen the file in the state with this hash. */
  seen?: {
    path: string
    hash: string /** The first and last that the result shows. */
    lines?: [number, number]
    /** It has seen only this many lines from the top, counting earlier results. */
    through?: number
  }
  /** The result only points at the earlier one with this number. */
  repeats?: number
  /** A skill was loaded. */
  skill?: { name: string; argument: string }
  /** A search made these MCP tools part of the tool list. */
  activated?: string[]
  /** Where the shell was left. */
  cwd?: string
}

/** Freezes the system prompt and the tools, so that a resumed chat sends the same bytes. */
export interface PrefixEntry {
  type: 'prefix'
  system: string
  tools: ToolSpec[]
}

export interface UserEntry extends Prompt {
  type: 'user'
  id: string
}

export interface AssistantEntry {
  type: 'assistant'
  model: string
  text: string
  reasoning?: string
  calls: (ToolCall & { label: StepLabel })[]
  replay?: Replay
  /** Its calls are the user's own doing. The model gets their results as notes, not as something that it asked for. */
  byUser?: boolean
  /** The output limit cut the reply short. */
  truncated?: boolean
  /** Absent when the reply was stopped part-way. */
  usage?: Usage
  contextWindow?: number
  /** The estimated tokens of the request, by what they were. */
  parts?: ContextParts
}

export interface ResultEntry {
  type: 'result'
  callId: string
  outcome: Outcome
  /** For the model. */
  text: string
  images?: Image[]
  memo?: Memo
  /** The model is not asked again until the user has had their say. */
  endsTurn?: boolean
  /** For people: short remarks that follow the step's subject, such as "2.1 s". */
  facts?: string[]
  view?: View
}

/** Something that Tiller tells the model between steps. */
export interface NoteEntry {
  type: 'note'
  text: string
  /** Shown in the chat, if the note is worth a line there. */
  summary?: string
  /** Names what the note conveys, so that it is given once. */
  key?: string
}

/** Changes what the model is sent from here on. The entries before it stay as they are. */
export type CompactionEntry =
  /** The results with these numbers become stubs. */
  | { type: 'compaction'; kind: 'snip'; results: number[] }
  | {
      type: 'compaction'
      kind: 'summary'
      /** The checkpoint takes the place of this many messages, from the start. */
      dropped: number
      checkpoint: string
      summary: string
      by: 'model' | 'extraction'
      /** The estimated size of a request. */
      before: number
      after: number
      usage?: Usage
    }
