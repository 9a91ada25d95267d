/**
 * What a Tiller workflow can use. There is nothing else: no imports, timers, network or Date, and Math.random is seeded.
 * A script begins with `export const meta = { name, description }`, and what it returns is its result.
 */

/** What follows the workflow's name: an object if that was JSON, and otherwise the text. */
// biome-ignore lint/suspicious/noExplicitAny: each script knows its own shape.
type Json = any
declare const args: Json

/** Return Markdown, or this. With `ok: false` the run counts as failed, and the report is still shown. */
interface Outcome {
  report: string
  ok?: boolean
  [more: string]: Json
}

interface Place {
  /** Where to work, by handle or by name. By default, the user's own folder. */
  worktree?: Worktree | string
}

interface AgentOptions {
  /** Shown in the chat. By default, the start of the prompt. */
  label?: string
  /** A JSON Schema for an object. The answer is checked against it, and asked for again twice at most. */
  schema?: object
  /** A mode, such as `plan`, or a kind of sub-agent, such as `explore` or `review`. */
  mode?: string
  model?: string
  /** The names of the only tools that it has. With none, it just answers. */
  tools?: string[]
  /** With `true`, it gets one of its own. */
  worktree?: Worktree | string | true
  /** Has `codex` or `claude-code` do the work. It takes no `schema`, `mode`, `model` or `tools`. */
  harness?: string
}

/**
 * Runs an agent that sees only the prompt. Gives null if it failed, got stuck or never met the schema, so check before
 * you rely on it. If the provider cannot be used at all, the run stops, and can be resumed.
 */
declare function agent(prompt: string, options: AgentOptions & { schema: object }): Promise<Json | null>
declare function agent(prompt: string, options?: AgentOptions): Promise<string | null>

/** Runs all the tasks at once. It rejects with the first error, once all have ended. */
declare function parallel<T>(tasks: (() => Promise<T>)[]): Promise<T[]>

/** Takes each item through the stages without waiting for the others. A stage that gives null ends that item. */
declare function pipeline<Item>(
  items: Item[],
  ...stages: ((previous: Json, item: Item, index: number) => Json)[]
): Promise<Json[]>

declare function phase(name: string): void
declare function log(...parts: unknown[]): void

/** Runs another workflow, and gives its result. Rejects if that throws. */
declare function workflow(name: string, args?: Json): Promise<Json>

/** Asks the user, who may also type an answer. Gives null if they decline, or nobody is there. */
declare function ask(question: string, options?: string[]): Promise<string | null>

/** Paths are relative to the folder, and cannot leave it. Gives null if there is no such file. */
declare function readFile(path: string, place?: Place): Promise<string | null>
declare function writeFile(path: string, text: string, place?: Place): Promise<void>
declare function exists(path: string, place?: Place): Promise<boolean>
/** The files that match and are not ignored, in order. */
declare function glob(pattern: string, place?: Place): Promise<string[]>

/** Keeps a file with the chat, not in the project, and gives its path. The name is one such as `plot.svg`. */
declare function save(name: string, text: string): Promise<string>

/**
 * Runs a command, and gives the last 200 KB of its output. `timeout` is in seconds, 600 by default, and `code` is null
 * after it. Rejects if the command is not allowed.
 */
declare function exec(
  command: string,
  options?: Place & { timeout?: number },
): Promise<{ ok: boolean; code: number | null; output: string }>

/** The usual way to run the project's tests, such as `npm test` or `pytest`. Gives null if it has none. */
declare function testCommand(): Promise<string | null>

/** Rejects, saying what to set up, unless all of these can be used: `search`, `git`, or a harness by name. */
declare function requires(...needs: string[]): Promise<void>

declare function search(query: string): Promise<{ title: string; url: string; snippet: string }[]>
/** A page as Markdown, cut at 200,000 characters. `url` is where redirects led. Rejects if it cannot be had. */
declare function fetchPage(url: string): Promise<{ url: string; title: string; text: string }>

/**
 * A git worktree of this run, made on first use from the user's files, or from another worktree's. When the script
 * ends, those with nothing unmerged are removed, and the user is told of the rest. Ignored files are not
 * carried over. With `setUp: false` the user's `worktreeSetup` is not run, which suits one where no command will be.
 */
declare function worktree(name: string, options?: { from?: Worktree; setUp?: boolean }): Worktree

/** Plain functions for what most scripts need. They reach nothing outside the script. */
declare const kit: {
  /** The schema of an object that has all of these properties. */
  object(properties: Record<string, object>): object
  listOf(items: object, limits?: { minItems?: number; maxItems?: number }): object
  /** Whether it is a string with more than spaces in it. */
  isText(value: unknown): value is string
  /** Markdown that shows the text as it is, on one line. */
  asMarkdown(text: string): string
  /** Markdown that shows the text as a block of code. */
  asCode(text: string): string
  /**
   * Gives a test of whether the source has a quotation, of at least `shortest` characters, whole: "unsafe" does not
   * have "safe", nor "15%" "5%". Letter case, spacing, emphasis and quotation marks may differ.
   */
  quotedIn(source: string, shortest?: number): (quotation: string) => boolean
}

interface Worktree {
  name: string
  /** Since it was made, or with `uncommitted` since its last commit. */
  changes(options?: {
    uncommitted?: boolean
  }): Promise<{ path: string; kind: 'added' | 'modified' | 'deleted'; added: number; removed: number }[]>
  /** All of its changes, as a unified diff. */
  diff(): Promise<string>
  commit(message: string): Promise<void>
  /** Takes back what is not committed: these paths, or everything. */
  revert(paths?: string[]): Promise<void>
  /** Names what it holds now. Take it before you check the work, and give it to `merge`. */
  version(): Promise<string>
  /**
   * Into what it was made from. A conflict changes nothing, but with `catchUp` it leaves markers here, for an agent to
   * resolve. Rejects if it no longer holds `version`, or, without one, if it was edited while the run was stopped and
   * would go into the user's folder.
   */
  merge(
    message: string,
    options?: { version?: string; catchUp?: boolean },
  ): Promise<{ merged: boolean; files: string[] }>
  /**
   * Throws its work away, and says whether it had changes. All but ignored files can be recovered from git's refs. Its
   * name can then be used for a new one.
   */
  discard(): Promise<boolean>
}
