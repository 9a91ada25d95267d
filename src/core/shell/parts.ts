/** What a command line comes to: its parts, and the files that each would touch. */
import type { Entry } from './disk'

export interface Command {
  text: string
  cwd: string
  /** Every part is known to write nothing and to start nothing unknown. */
  readOnly: boolean
  parts: Part[]
}

/** One program, redirection or assignment. Each is judged by itself, so none can carry another through. */
export interface Part {
  /** What rules are matched against: the words after expansion. Empty where only the files matter. */
  text: string
  /** Plainer spellings, which a rule that asks or denies also matches. */
  aliases?: string[]
  /**
   * - `reads`: known to be harmless, apart from its `files`.
   * - `acts`: understood well enough for a rule to allow it.
   * - `unclear`: no rule can vouch for it.
   * - `hidden`: not even the program is known.
   * - `unread`: the rest of the script, which was not looked at.
   * - `blocked`: catastrophic.
   */
  kind: 'reads' | 'acts' | 'unclear' | 'hidden' | 'unread' | 'blocked'
  /** A sentence on why it is not harmless. */
  reason?: string
  /** The pattern to propose for "Always allow". */
  grant?: string
  files: Access[]
  revealed?: GitListing
}

export interface Access {
  /**
   * - `list`: only names and sizes come to light.
   * - `mention`: it is named to a program that may or may not open it.
   * - `redirect`: the shell itself writes it.
   * - `erase`: it is deleted with all that it holds.
   */
  mode: 'list' | 'read' | 'mention' | 'write' | 'redirect' | 'erase'
  /** Absolute, but with any `..` left in, since after a link that is not the folder before it. */
  path: string
  /** Present if the program descends into folders. */
  descent?: Descent
}

export interface Descent {
  skips?(entry: Entry): boolean
  followsLinks?: boolean
  obeysIgnoreFiles?: boolean
}

/** A git command that lists, from `top`, the files whose content a part would print. */
export interface GitListing {
  cwd: string
  top: string
  args: string[]
  /** Whether a failure means that the part would fail too, and so print nothing. */
  failsAlike: boolean
  /** The arguments of the git command that prints the commit for which `UNKNOWN` stands in `args`. */
  commit?: string[]
}

/** A git command that prints the hash of one commit, or nothing. */
export interface CommitQuery {
  cwd: string
  args: string[]
}

/** Stands in a word for whatever is known only when the command runs. */
export const UNKNOWN = '…'

/** A word after expansion. */
export interface Arg {
  text: string
  /** It holds `UNKNOWN`, and may turn out to be one word or any number. */
  opaque?: 'word' | 'words'
  /** It is one of the names from a bare `*` in this folder. */
  sweeps?: string
  downloaded?: boolean
  /** It is one of many names, any of which may be missing or come in another order. */
  found?: boolean
  /** What its `UNKNOWN` stands for. */
  commit?: CommitQuery
}

/** What flows through a pipe or out of a substitution. */
export interface Stream {
  /** Every line that may come, if that can be told. */
  lines?(): string[] | undefined
  /** Some of those lines may not come, or come in another order. */
  approximate?: boolean
  /** There is input at all, which keeps ripgrep from searching the folder. */
  piped?: boolean
  commit?: CommitQuery
  downloaded?: boolean
}

export const literal = (text: string): Arg => ({ text })

export const foundName = (text: string): Arg => ({ text, found: true })

export const someOf = (stream: Stream): Stream => ({ ...stream, approximate: true, commit: undefined })

export const texts = (args: readonly Arg[]): string[] => args.map(({ text }) => text)

/** Quotes keep one word with a space in it from passing for two. */
export const spell = (words: readonly string[]): string =>
  words.map((word) => (/^$|\s/.test(word) ? `'${word}'` : word)).join(' ')

export const unclear = (reason: string, text = ''): Part => ({ text, kind: 'unclear', reason, files: [] })
