import type { Attachment, Entry, NoteEntry, Prompt, QueuedPrompt, StuckEntry, ToolSpec } from '../protocol/entries'
import type { Write } from './files'
import type { Thread, Turn } from './thread'
import type { Effects, Result, Tool } from './tool'

export type Note = Omit<NoteEntry, 'type'>

export type Incoming = Prompt & Pick<QueuedPrompt, 'byAgent'>

/** The key of a note that tells the model to run the checks, so that no two features say so at once. */
export const RUN_CHECKS = 'run-checks'

/** Runs in place of a turn when a message starts with `/name`. */
export interface SlashCommand {
  name: string
  description: string
  /** Kept out of the picker's commands. */
  unlisted?: boolean
  /** May give a message to send in the user's name. */
  run(argument: string, turn: Turn, prompt: QueuedPrompt): Promise<string | undefined>
}

/** The message is not sent, and goes back to the user with the reason. */
export class Refusal extends Error {}

/** Thrown by a hook to pause the turn and hand it back to the user. From a sub-agent, it ends only that. */
export class Paused extends Error {
  constructor(readonly evidence: StuckEntry) {
    super(`It got stuck. ${evidence.explanation}`)
  }
}

/** Plugs into a session. Every part is optional, and each session has features of its own. */
export interface Feature {
  tools?: Tool[]
  commands?: SlashCommand[]
  /** Sees every entry, the stored ones first, and folds its state from them. */
  apply?(entry: Entry): void
  /** A section of the system prompt. Read once, when the prompt is frozen. */
  prompt?(): Promise<string | undefined>
  /** Adds to the tool list. While the cache is warm, `frozen` is the list as it stands, and any change costs a miss. */
  specs?(turn: Turn, frozen?: ToolSpec[]): Promise<ToolSpec[]>
  beforeTurn?(turn: Turn, prompt?: Prompt): Promise<void>
  /** Takes over the user's retry, if what stopped was this feature's own work and not the model's. */
  retry?(turn: Turn): Promise<void> | undefined
  /** Context to send with the user's message. */
  attach?(prompt: Incoming, turn: Turn): Promise<Attachment[]>
  /** The message has been added. What is recorded from here on goes if it is rewound. */
  afterPrompt?(turn: Turn): void
  /** Surrounds a permitted call. */
  aroundCall?(effects: Effects, turn: Turn, run: () => Promise<Result>): Promise<Result>
  /** A tool is about to write a file on disk. Throwing keeps it from that. */
  beforeWrite?(write: Omit<Write, 'unsaved'>, turn: Turn): void
  /** A tool has just written a file. */
  afterWrite?(write: Write, turn: Turn): void
  /** What to tell the model in the next request. */
  beforeStep?(turn: Turn): Promise<Note[]>
  /** Gives a listener for the words of one reply as they stream, which may return a reason to pause. */
  watchReply?(turn: Turn): (kind: 'text' | 'reasoning', delta: string) => Paused | undefined
  /** The calls of one reply all have their results. */
  afterStep?(turn: Turn): void
  /** More is to come that will start a turn, so an answer now is a pause, and nothing checks it as a finish. */
  isWaiting?(): boolean
  /** The model has answered. Any note sends it back to work. `notes` are those of the features before this one. */
  beforeFinish?(turn: Turn, notes: readonly Note[]): Promise<Note[]>
  /** The last chance to record anything, however the turn ended. */
  afterTurn?(turn: Turn): Promise<void>
  /** The log ends in the middle of a turn, which is about to be closed. */
  afterCrash?(thread: Thread): void
  /** Messages have been taken out of the conversation. */
  afterRewind?(thread: Thread): void
  close?(): void | Promise<void>
}
