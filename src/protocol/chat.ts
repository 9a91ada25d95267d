/** What a chat looks like, folded from its events. */
import type {
  Attachment,
  Child,
  ContextParts,
  Fix,
  Question,
  QueuedPrompt,
  StuckEntry,
  Suggestion,
  Work,
  WorkflowRun,
} from './entries'
import type { StepLabel, StepStatus, View } from './steps'
import type { ChecksEntry } from './stuck'

export interface StepItem {
  type: 'step'
  key: string
  label: StepLabel
  status: StepStatus
  facts: string[]
  view?: View
  /** The end of the text that is streaming in: a file being written, or a command's output. */
  live?: string
  /** The transcript of the sub-agent that this step started. */
  child?: Chat
  /** As it stood before, if it changed at this step. */
  work?: Work
}

/** An item is replaced, never changed, so that views can compare by identity. Its key is stable. */
export type Item =
  | {
      type: 'user'
      key: string
      id: string
      text: string
      attachments: Attachment[] /** As it stood before. */
      work: Work
    }
  | { type: 'text' | 'reasoning'; key: string; text: string; streaming: boolean }
  | { type: 'notice'; key: string; level: 'info' | 'warning' | 'error'; text: string; fixes: Fix[] }
  | (ChecksEntry & { key: string })
  | StepItem

export interface Meter {
  /** Tokens in the context after the latest reply. */
  context: number
  contextWindow?: number
  estimated: boolean
  parts?: ContextParts
  /** The rest are totals for the chat, sub-agents included. */
  input: number
  cached: number
  output: number
  cost: number
  /** Some reply had no known price, so `cost` is not the whole of it. */
  unpriced: boolean
}

export interface ChildRow extends Child {
  step?: string
  meter: Meter
}

export interface Chat {
  items: Item[]
  running: boolean
  status?: { text: string; until?: number }
  /** Waiting for the user, oldest first. */
  questions: Question[]
  suggestions: Suggestion[]
  children: ChildRow[]
  queue: QueuedPrompt[]
  meter: Meter
  /** The rewinds since the last message, oldest first, with what each took out of the transcript. */
  rewinds: { id: string; files: number; items: Item[]; work: Work }[]
  mode: string
  stuck?: StuckEntry
  /** The latest run, until the user moves on and it has left nothing to merge. */
  workflow?: WorkflowRun
  work: Work
  /** Counts entries, to give each item its key. */
  entries: number
  /** Counts replies, so that a streaming item keeps its key once it is stored. */
  replies: number
}

export const EMPTY_CHAT: Chat = {
  items: [],
  running: false,
  questions: [],
  suggestions: [],
  children: [],
  queue: [],
  rewinds: [],
  mode: 'build',
  work: {},
  meter: { context: 0, estimated: false, input: 0, cached: 0, output: 0, cost: 0, unpriced: false },
  entries: 0,
  replies: 0,
}
