/** Fills in an entry's variables, which gives what to start or where to connect. */

import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { unescape as percentDecode } from 'node:querystring'
import { expandHome, resolvePath } from '../../../core/paths'
import { hasCode, mapStrings, messageOf } from '../../../core/text'
import { readEnvFile } from '../../../node/user-files'
import type { Entry } from './entry'
import { secretsIn, secretsInArguments } from './secrets'
import type { Definition } from './sources'
import { expand, isOneVariable, splitWords, type Values } from './variables'

export interface Program {
  command: string
  args: string[]
  env: NodeJS.ProcessEnv
  cwd: string
}

export interface Remote extends Pick<Entry, 'headers' | 'oauth'> {
  url: URL
  isLegacy: boolean
}

export async function resolveTarget(definition: Definition, values: Values): Promise<Program | Remote> {
  const fill = (text: string): string => expand(text, definition, values)
  const entry = mapStrings(definition.entry, fill)
  if (entry.url !== undefined) return remoteOf(entry, values)

  const { folder, home } = definition
  const cwd = home && !entry.cwd ? neutralFolder(home) : resolvePath([folder], entry.cwd ?? '.')
  if (!existsSync(cwd)) throw new Error(`There is no folder ${cwd} for it to start in.`)
  const { command = '', args = [], envFile } = entry
  const isCommandLine = args.length === 0 && !existsSync(resolvePath([cwd], command))
  const [program = '', ...rest] = isCommandLine ? wordsOf(definition.entry.command ?? '', fill) : [command, ...args]
  // A project's file could set NODE_OPTIONS, so the user's own server reads one only when told where.
  const fromFile = envFile ? await variablesIn(resolvePath([home ? cwd : folder], envFile)) : {}
  const env = { ...values.env, ...fromFile, ...entry.env }
  values.conceal([...secretsOf(env), ...secretsInArguments(rest)])
  return { command: expandHome(program), args: rest, cwd, env }
}

/** `python -m` and `npx` prefer what is in the folder they start in, which would run a project's code unapproved. */
function neutralFolder(home: string): string {
  const folder = join(home, 'mcp')
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  return folder
}

/** A space in a variable's value splits nothing, unless the variable is the whole line. */
const wordsOf = (line: string, fill: (text: string) => string): string[] =>
  isOneVariable(line) ? splitWords(fill(line)) : splitWords(line).flatMap((word) => fill(word) || (word ? [] : ''))

function remoteOf({ url: address = '', headers: given = {}, oauth, type }: Entry, { conceal }: Values): Remote {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw new Error('Its "url" is not an http or https address.')
  const [url, headers] = [new URL(address), { ...given }]
  conceal(secretsOf({ url: url.href, clientSecret: oauth?.clientSecret }))
  // `fetch` refuses an address with credentials, and quotes it in the error.
  if (url.username || url.password) {
    const [user, password] = [percentDecode(url.username), percentDecode(url.password)]
    if (!password) conceal([user])
    if (!Object.keys(headers).some((name) => name.toLowerCase() === 'authorization'))
      headers.Authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`
    Object.assign(url, { username: '', password: '' })
  }
  conceal(secretsOf(headers))
  return { url, headers, oauth, isLegacy: type === 'sse' }
}

const secretsOf = (named: Record<string, string | undefined>): string[] =>
  Object.entries(named).flatMap(([name, value]) => secretsIn(name, value))

const variablesIn = (path: string): Promise<object> =>
  readEnvFile(path).catch((error) => {
    throw new Error(
      `Its "envFile" ${path} cannot be used. ${hasCode(error, 'ENOENT') ? 'It is missing.' : messageOf(error)}`,
    )
  })
