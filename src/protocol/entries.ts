/** What a session's log stores. docs/sessions.md describes the format. */
import type { Hunk, Location, Outcome, StepLabel, View } from './steps'

export const LOG_VERSION = 1

export interface Header {
  type: 'session'
  version: number
  sessionId: string
  createdAt: number
  roots: string[]
}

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

/** What "Always allow" would allow from now on: commands or paths that match the pattern. */
export interface Grant {
  kind: 'bash' | 'edit' | 'read' | 'skill' | 'mcp'
  pattern: string
}

export type PermissionLevel = 'askBeforeEdits' | 'standard' | 'allowAll'

export type Question = {
  id: string
  /** The sub-agent's task, when it is a sub-agent that asks. */
  from?: string
} & (
  | { kind: 'permission'; label: StepLabel; reason: string; view?: View; grants?: Grant[] }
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

export interface TurnEndEntry {
  type: 'turn_end'
  outcome: 'done' | 'cancelled' | 'failed' | 'paused'
  problem?: Problem
  /** A message that was refused, for the user to correct. */
  returned?: Prompt
}

/** A file's content, by the name of its copy in the session's folder. A link's content is its target. */
export interface Version {
  hash: string
  /** As `stat` gives it, so it also tells a link from a file. */
  mode: number
}

export interface FileChange {
  /** With links in its folders resolved. */
  path: string
  /** Either is absent where the file does not exist. */
  before?: Version
  after?: Version
  /** The topmost folder that was made for the file. */
  madeFolder?: string
  /** The file that the same command removed, and whose content this new one has. */
  movedFrom?: string
  /** Exactly which lines changed, where that is known. */
  hunks?: Hunk[]
}

export interface ChangedEntry {
  type: 'changed'
  by: 'edit' | 'command'
  /** The command ran git, whose commits, branches and stashes undo leaves as they are. */
  ranGit?: boolean
  files: FileChange[]
  /** Files that changed too, but of which there is no copy to go back to. */
  uncovered?: string[]
}

/** The user took something back. History is never rewritten, so a later `redo` can cancel this. */
export interface RewindEntry {
  type: 'rewind'
  id: string
  /** The message, or the call, that was gone back to. Absent when changes were undone in review. */
  to?: string
  /** That message left the conversation, with all that followed it. */
  conversation: boolean
  /** What undoing did to the files. */
  files: FileChange[]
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

export type Entry =
  | HarnessEntry
  | StuckEntry
  | { type: 'dismissed' }
  /** What really ran after the turn's last edit. */
  | { type: 'checks'; state: 'passed' | 'failing' | 'unverified'; command?: string }
  | { type: 'work'; work: Work }
  /** The user's choice, which a rewind leaves as it is. */
  | { type: 'mode'; name: string }
  | CompactionEntry
  /** A slash command's answer, in Markdown. The model does not see it. */
  | { type: 'report'; text: string }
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
