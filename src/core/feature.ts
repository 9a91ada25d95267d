import type { Attachment, NoteEntry, Prompt } from '../protocol/entries'
import type { Turn } from './thread'
import type { Effects, Result, Tool } from './tool'

export type Note = Omit<NoteEntry, 'type'>

/** Plugs into a session. Every part is optional, and each session has features of its own. */
export interface Feature {
  tools?: Tool[]
  /** A section of the system prompt. Read once, when the prompt is frozen. */
  prompt?(): Promise<string | undefined>
  /** Context to send with the user's message. */
  attach?(prompt: Prompt, turn: Turn): Promise<Attachment[]>
  /** Surrounds a permitted call. */
  aroundCall?(effects: Effects, turn: Turn, run: () => Promise<Result>): Promise<Result>
  /** What to tell the model in the next request. */
  beforeStep?(turn: Turn): Promise<Note[]>
  /** The model has answered. Any note sends it back to work. */
  beforeFinish?(turn: Turn): Promise<Note[]>
}
