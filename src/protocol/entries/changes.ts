/** Changes to files, and taking them back. */
import type { Hunk } from '../steps'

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

/** Files are about to change. It counts only if a crash keeps what became of them out of the log. */
export interface ChangingEntry extends Pick<ChangedEntry, 'by' | 'files'> {
  type: 'changing'
  /** In epoch milliseconds. */
  at: number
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
