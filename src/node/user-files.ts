/** Files that people write for Tiller, read as their editors save them. */
import { readFileSync, statSync } from 'node:fs'
import { parseEnv } from 'node:util'
import { decode, withoutBom } from '../core/encoding'
import { requireWithin, withLineFeeds } from '../core/text'

const MAX_ENV_BYTES = 1_000_000
/** A value in quotes may span lines. */
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*((["'`])(?:(?!\3).)*\3(?=[ \t]*(?:#|$))|[^\n]*)/gms

/** The text, whatever its encoding, with no byte order mark and only line feeds. Errors call the file "It". */
export async function readUserFile(path: string, maxBytes: number): Promise<string> {
  const stats = statSync(path)
  requireWithin(stats.size, maxBytes)
  // A link to a device or a pipe could be read for ever.
  const decoded = stats.isFile() && (await decode(readFileSync(path)))
  if (!decoded) throw new Error('It is not a text file.')
  return withLineFeeds(withoutBom(decoded.text))
}

/** One assignment at a time, since Node 20 makes an indented comment, or a line with no value, part of the next name. */
export async function readEnvFile(path: string): Promise<NodeJS.ProcessEnv> {
  const assignments = (await readUserFile(path, MAX_ENV_BYTES)).matchAll(ASSIGNMENT)
  return Object.fromEntries(
    [...assignments].flatMap(([, name, value = '']) => Object.entries(parseEnv(`${name}=${value.trim()}`))),
  )
}
