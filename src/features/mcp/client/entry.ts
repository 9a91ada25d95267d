/** A server's entry, in the spellings of Tiller, VS Code, Claude Code, Cursor and Cline. */
import * as z from 'zod/mini'
import { setting } from '../../../core/settings'
import { ConfigError, parseLoosely } from '../../../node/settings-file'

const word = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String))
const flag = z.union([z.boolean(), z.stringbool()])
const words = z.pipe(
  z.record(z.string(), z.nullable(word)),
  z.transform((given) =>
    Object.fromEntries(Object.entries(given).flatMap(([name, value]) => (value === null ? [] : [[name, value]]))),
  ),
)

export const Entry = z.object({
  type: setting(z.enum(['stdio', 'http', 'streamable-http', 'sse']), 'Needed only to skip straight to legacy `sse`.'),
  command: setting(z.string(), 'The program to start.'),
  args: setting(z.array(word), 'Its arguments.'),
  env: setting(words, 'Variables to add to its environment.'),
  envFile: setting(z.string(), 'A file of more variables.'),
  cwd: setting(
    z.string(),
    "Where it starts. By default, the project's folder for a project's server, and a neutral one for your own.",
  ),
  url: setting(z.string(), 'The address of a server that is already running.'),
  headers: setting(words, 'Sent with each request.'),
  oauth: setting(
    z.object({
      clientId: z.optional(z.string()),
      clientSecret: z.optional(z.string()),
      callbackPort: z.optional(z.int()),
    }),
    'A client that you have registered, for a server that does not let clients register themselves.',
  ),
  timeoutMs: setting(
    z.int().check(z.positive(), z.lt(2 ** 31)),
    'How long a call may go without an answer or progress.',
  ),
  disabled: setting(flag, 'Keeps it from starting.'),
})

export type Entry = z.infer<typeof Entry>

/** A value that the user is asked for, and that `${input:ID}` stands for. */
export const Input = z.object({
  id: z.string(),
  description: z.optional(z.string()),
  password: z.optional(flag),
  default: z.optional(word),
  options: z.optional(
    z.array(
      z.union([
        word,
        z.pipe(
          z.object({ value: word }),
          z.transform(({ value }) => value),
        ),
      ]),
    ),
  ),
})

export type Input = z.infer<typeof Input>

/** Cline nests how a server is reached under `transport`. */
function flattened(value: unknown): unknown {
  const { transport, ...beside } = Object(value)
  return typeof transport === 'object' ? { ...beside, ...transport } : value
}

/** Fields that only other programs know, such as their lists of tools to allow, are ignored. */
export function parseEntry(source: string, value: unknown): Entry {
  const entry = parseLoosely(source, Entry, flattened(value))
  if (!entry.command === !entry.url) throw new ConfigError(source, 'give either a "command" or a "url".')
  return entry
}
