import type { Use } from '../access'
import type { Arg, GitListing, Part, Stream } from '../parts'

export interface Call {
  /** The program's name, without its folder and in lower case. */
  name: string
  program: Arg
  args: Arg[]
  cwd: string
  input: Stream
}

/** What a program would do. The texts finish a sentence whose subject is the command. */
export interface Behaviour {
  /** It does nothing but what the other fields say. */
  reads?: boolean
  does?: string
  unclear?: string
  hidden?: string
  blocked?: string
  files?: Use[]
  revealed?: GitListing
  output?: Stream
  /** The command without the options that would keep a rule from matching it. */
  alias?: string

  /** Commands that it starts, as arguments or as a shell script with its `$0`, `$1` and so on. */
  runs?: Arg[][]
  script?: string
  parameters?: Arg[]
  /** The folder and the input that those get, if not its own. */
  cwd?: Arg
  input?: Stream
  /** What it starts in another language. */
  parts?: Part[]

  /** What it sets and runs takes effect in the shell itself. */
  inShell?: boolean
  sets?: { name: string; value: Arg; exported: boolean }[]
  movesTo?: Arg
  exits?: boolean
}

export type Program = (call: Call) => Behaviour

/** Each key is one or more names, with spaces between. */
export type Programs = Record<string, Program>
