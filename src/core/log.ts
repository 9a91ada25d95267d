import type { Entry } from '../protocol/entries'

/** A session's stored history. Writes are synchronous, so an entry is safe before anyone hears of it. */
export interface Log {
  readonly id: string
  /** Every entry, from the start. */
  read(): Entry[]
  /** The entries that this object has neither written nor returned from here before. */
  readNew(): Entry[]
  /** Becomes the one writer. Throws `LogInUse` while another process is. */
  claim(): void
  release(): void
  append(entry: Entry): void
  /** The session's own folder, for files that entries refer to. */
  readonly folder: string
  /** Starts a file for output that is too long to keep in an entry. */
  createOutput(): OutputFile
}

export interface OutputFile {
  path: string
  write(text: string): void
}

export class LogInUse extends Error {
  constructor() {
    super('This chat is running in another window or terminal. Wait for it there, or start a new chat.')
  }
}
