/** Where a session works. Every path is absolute. */

export interface Workspace {
  /** The open folders, of which there is at least one. Relative paths start at the first. */
  readonly roots: readonly [string, ...string[]]
  stat(path: string): Promise<FileStat | undefined>
  readBytes(path: string): Promise<Uint8Array>
  /** Creates missing folders, follows links and keeps the file's mode. */
  writeBytes(path: string, bytes: Uint8Array): Promise<void>
  /** Resolves links, also in a path that does not exist yet. */
  realPath(path: string): Promise<string>
  /** Every file under the folders, except those that ignore files exclude. */
  listFiles(folders: readonly string[], signal?: AbortSignal): Promise<string[]>
  search(query: SearchQuery, signal: AbortSignal): Promise<SearchResult>
  readonly shell: Shell
  readonly editor?: Editor
}

export interface FileStat {
  kind: 'file' | 'folder' | 'other'
  size: number
}

export interface SearchQuery {
  pattern: string
  paths: readonly string[]
  accepts(path: string): boolean
}

export interface Match {
  path: string
  line: number
  text: string
}

export interface SearchResult {
  /** In order of path and line. */
  matches: Match[]
  /** There were so many that the search stopped early. */
  incomplete: boolean
}

export interface Shell {
  /** Tells the model which syntax to use. */
  readonly name: string
  readonly syntax: 'posix' | 'powershell'
  start(command: string, cwd: string, onOutput: (text: string) => void): ShellProcess
  /** Ends everything that is still running. */
  close(): Promise<void>
}

export interface ShellProcess {
  /** Settles when the shell exits, even if it left processes behind. */
  exited: Promise<{ code: number; cwd?: string }>
  /** Whether the shell, or anything that it started, still runs. */
  isAlive(): boolean
  kill(): Promise<void>
}

export interface Diagnostic extends Match {
  severity: 'error' | 'warning'
}

/** What an editor adds to a workspace. */
export interface Editor {
  /** The text of each file that has unsaved changes, by its real path. */
  unsaved(): Promise<Map<string, string>>
  /** Changes a buffer that holds `before`, as one undo step. It is saved only if saving would alter nothing. */
  editBuffer(path: string, before: string, after: string): Promise<'saved' | 'unsaved' | 'conflict'>
  /** Reports the files and folders that the user saves, creates, renames or deletes, until the result is called. */
  watchUser(onChange: (path: string, state: 'changing' | 'saved') => void): () => void
  diagnostics(): Diagnostic[]
  /** Whether `diagnostics` covers the file. Most language servers check only those that have a tab. */
  isChecked(path: string): boolean
  /** Has the file checked as it now is, and resolves with its diagnostics so far if that takes long. Never rejects. */
  check(path: string): Promise<Diagnostic[]>
  lookUp(kind: 'definition' | 'references', path: string, line: number, column: number): Promise<Match[]>
  /** The outline of a file, or the workspace's symbols that match a query. */
  symbols(scope: { path: string } | { query: string }): Promise<Match[]>
}
