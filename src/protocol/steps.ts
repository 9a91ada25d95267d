/** How one tool call looks to people. Front ends render these and never switch on a tool's name. */

export interface Location {
  /** Absolute. */
  path: string
  /** The path as people know it, relative to its workspace folder. */
  label: string
  line?: number
}

/** The lines from `oldStart` up to `oldEnd` became those from `newStart` up to `newEnd`. Counted from 0. */
export interface Hunk {
  oldStart: number
  oldEnd: number
  newStart: number
  newEnd: number
}

/** What a step line opens to. */
export type View =
  | { type: 'text'; text: string }
  /** `patch` holds unified hunks, each starting at its `@@` line. */
  | { type: 'diff'; location: Location; patch: string; added: number; removed: number }
  /** `file` holds the whole output when `output` is only part of it. */
  | { type: 'terminal'; command: string; output: string; file?: string }
  | { type: 'locations'; locations: (Location & { text?: string })[]; omitted: number }

const VERBS = {
  read: ['read', 'Reading', 'Read'],
  search: ['search for', 'Searching for', 'Searched for'],
  fetch: ['fetch', 'Fetching', 'Fetched'],
  edit: ['edit', 'Editing', 'Edited'],
  write: ['write', 'Writing', 'Wrote'],
  run: ['run', 'Running', 'Ran'],
  stop: ['stop', 'Stopping', 'Stopped'],
  delegate: ['delegate', 'Delegating', 'Delegated'],
  message: ['message', 'Messaging', 'Messaged'],
  merge: ['merge', 'Merging', 'Merged'],
  ask: ['ask', 'Asking', 'Asked'],
  propose: ['propose', 'Proposing', 'Proposed'],
  update: ['update', 'Updating', 'Updated'],
  remember: ['remember', 'Remembering', 'Remembered'],
  forget: ['forget', 'Forgetting', 'Forgot'],
  recall: ['search memory for', 'Searching memory for', 'Searched memory for'],
  use: ['use', 'Using', 'Used'],
} as const

export interface StepLabel {
  action: keyof typeof VERBS
  subject: string
  /** Makes the subject a link. */
  location?: Location
}

/** `failed` ran and went badly, like a failing test. `error` could not run. */
export type Outcome = 'ok' | 'failed' | 'error' | 'denied' | 'cancelled'

export type StepStatus = 'drafting' | 'waiting' | 'running' | Outcome

/** The words before a step's subject: "Editing", "Edited", "Could not edit". */
export function stepVerb(label: StepLabel, status: StepStatus): string {
  const [base, ongoing, past] = VERBS[label.action] ?? VERBS.use
  switch (status) {
    case 'drafting':
    case 'running':
      return ongoing
    case 'waiting':
      return `Waiting to ${base}`
    case 'ok':
    case 'failed':
      return past
    case 'error':
      return `Could not ${base}`
    case 'denied':
      return `Not allowed to ${base}`
    case 'cancelled':
      return `Stopped ${ongoing.toLowerCase()}`
  }
}
