/** What a session's log stores. docs/sessions.md describes the format. */
import type { Answer, Fix, Question, TurnEndEntry } from './asking'
import type { ChangedEntry, ChangingEntry, RewindEntry, Version } from './changes'
import type { DelegatedEntry } from './children'
import type {
  AssistantEntry,
  CompactionEntry,
  NoteEntry,
  PrefixEntry,
  QueuedPrompt,
  ResultEntry,
  Usage,
  UserEntry,
} from './conversation'
import type { SuggestionEntry } from './suggestions'
import type { HarnessEntry, StuckEntry, Work } from './work'
import type { WorkflowEntry } from './workflows'

export type * from './asking'
export type * from './changes'
export * from './children'
export type * from './conversation'
export type * from './suggestions'
export * from './work'
export type * from './workflows'

export const LOG_VERSION = 1

export interface Header {
  type: 'session'
  version: number
  sessionId: string
  createdAt: number
  roots: string[]
}

export type Entry =
  | HarnessEntry
  | StuckEntry
  | SuggestionEntry
  | DelegatedEntry
  | WorkflowEntry
  /** A heading among a workflow's steps. */
  | { type: 'phase'; name: string }
  /** A request outside the conversation, such as a judge's or a child's. */
  | { type: 'spent'; usage: Usage; child?: string }
  | { type: 'dismissed' }
  /** What really ran after the turn's last edit. */
  | { type: 'checks'; state: 'passed' | 'failing' | 'unverified'; command?: string }
  | { type: 'work'; work: Work }
  /** The user's choice, which a rewind leaves as it is. */
  | { type: 'mode'; name: string }
  | CompactionEntry
  /** A slash command's answer, in Markdown. The model does not see it. */
  | { type: 'report'; text: string }
  | ChangingEntry
  | ChangedEntry
  | RewindEntry
  /** With `conversation`, the messages that the rewind took out come back as well as the files. */
  | { type: 'redo'; id: string; conversation: boolean }
  /** The user accepted the changes: all of them, a file's, or the hunk at a line of that version of it. */
  | { type: 'kept'; path?: string; hunk?: { version?: Version; start: number } }
  | PrefixEntry
  | UserEntry
  | AssistantEntry
  | ResultEntry
  | NoteEntry
  | TurnEndEntry
  /** Something that Tiller tells the user; the model does not see it. */
  | { type: 'notice'; level: 'info' | 'warning'; text: string; fixes?: Fix[] }
  | { type: 'question'; question: Question }
  | { type: 'answer'; id: string; answer: Answer }
  /** Adds to the queue, or replaces the prompt with the same id. */
  | { type: 'queued'; prompt: QueuedPrompt }
  | { type: 'unqueued'; id: string }
  | { type: 'title'; title: string }
  /** An entry of the sub-agent that the call started. */
  | { type: 'child'; callId: string; entry: Entry }
