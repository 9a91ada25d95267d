/** All that Tiller knows of a CLI. An adapter only translates: it starts nothing and decides nothing. */

export interface Adapter {
  /** Of its slash command, and in `permission.skill` rules. */
  name: string
  title: string
  executable: string
  /** The commands that install it and that sign in to it. */
  install: string
  signIn: string
  /** Tells the user who is asked what it will be able to do. */
  warning: string
  start(job: Job): Start
  /** Translates one line of its output, parsed as JSON. What is not understood gives nothing. */
  read(line: unknown): HarnessEvent[]
}

export interface Job {
  brief: string
  /** The project's instructions, for a CLI that does not read them itself. */
  rules: string
  /** The open folders other than the first, in which it starts. */
  otherFolders: string[]
  /** The thread to carry on. */
  thread?: string
}

export interface Start {
  args: string[]
  input: string
  /** Its input stays open for the replies to `permission` events. */
  listens?: boolean
}

/** Paths may be relative to the first folder. */
export type Action =
  | { kind: 'run'; command: string }
  | { kind: 'read'; path: string }
  | { kind: 'list'; path: string; pattern: string }
  /** `change` gives the new text of the file, where that is known. */
  | { kind: 'edit' | 'write'; path: string; change?(before: string): string }
  | { kind: 'other'; name: string }

export interface Ending {
  type: 'end'
  error?: string
  /** It has no sign-in, or the one that it has was refused. */
  unauthorized?: boolean
}

export type HarnessEvent =
  | { type: 'thread'; id: string }
  | { type: 'text' | 'reasoning'; text: string }
  /** An id that comes again is the same step. */
  | { type: 'step'; id: string; action: Action }
  /** `reply` gives what to write to the CLI: a yes, or with `denial` a no. */
  | { type: 'permission'; id: string; action: Action; reply(denial?: string): string }
  | { type: 'result'; id: string; ok: boolean; output: string }
  | { type: 'retry'; text: string }
  | Ending
