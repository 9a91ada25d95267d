/** Fills in an entry's variables, which gives what to start or where to connect. */
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, sep } from 'node:path'
import { parseEnv } from 'node:util'
import { decode, withoutBom } from '../../../core/encoding'
import { expandHome, resolvePath } from '../../../core/paths'
import { mapStrings } from '../../../core/text'
import type { Entry } from './entry'
import type { Definition } from './sources'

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

export class InputNeeded extends Error {}

interface Values {
  /** Without Tiller's keys. */
  env: NodeJS.ProcessEnv
  inputs: Record<string, string>
  roots: readonly string[]
}

export async function resolveTarget(definition: Definition, values: Values): Promise<Program | Remote> {
  const entry = mapStrings(definition.entry, (text) =>
    text.replace(/\$\{([^{}]+)\}/g, (whole, name: string) => lookUp(name, definition, values) ?? whole),
  )
  const { command = '', args, url, headers, oauth } = entry
  if (url !== undefined) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new Error('Its "url" is not an http or https address.')
    return { url: new URL(url), headers, oauth, isLegacy: entry.type === 'sse' }
  }
  const inFolder = (path: string): string => resolvePath([definition.folder], path)
  const cwd = inFolder(entry.cwd ?? '.')
  if (!existsSync(cwd)) throw new Error(`There is no folder ${cwd} for it to start in.`)
  const isCommandLine = !args?.length && !existsSync(resolvePath([cwd], command))
  const [program = '', ...rest] = isCommandLine ? splitWords(command) : [command, ...(args ?? [])]
  const fromFile = entry.envFile ? await readEnvFile(inFolder(entry.envFile)) : {}
  return { command: expandHome(program), args: rest, cwd, env: { ...values.env, ...fromFile, ...entry.env } }
}

/** Gives nothing for what is no variable of these formats, such as a shell's `${1}`. */
function lookUp(
  name: string,
  { folder, inputs: declared }: Definition,
  { env, inputs, roots }: Values,
): string | undefined {
  const fixed = new Map([
    ['workspaceFolder', folder],
    ['workspaceRoot', folder],
    ['workspaceFolderBasename', basename(folder)],
    ['userHome', env.HOME ?? homedir()],
    ['pathSeparator', sep],
    ['/', sep],
    ...roots.map((root): [string, string] => [`workspaceFolder:${basename(root)}`, root]),
  ]).get(name)
  if (fixed) return fixed

  const input = declared.find(({ id }) => name === `input:${id}`)
  if (input) {
    if (!Object.hasOwn(inputs, input.id)) throw new InputNeeded(`It needs a value for "${input.id}".`)
    return inputs[input.id]
  }

  const [, prefix, variable, fallback] = /^(env:)?([A-Za-z_]\w*)(?::-(.*))?$/s.exec(name) ?? []
  if (!variable) return undefined
  const value = env[variable] || (fallback ?? env[variable])
  // VS Code and Cursor take a variable that is not set to be empty. The bare form has its own way to say so.
  if (value === undefined && !prefix)
    throw new Error(`It needs the variable ${variable}, which is not set or holds a key of Tiller's.`)
  return value ?? ''
}

const splitWords = (line: string): string[] =>
  (line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))

async function readEnvFile(path: string): Promise<object> {
  const decoded = existsSync(path) ? await decode(readFileSync(path)) : undefined
  if (!decoded) throw new Error(`Its "envFile" ${path} is missing, or is not text.`)
  return parseEnv(withoutBom(decoded.text))
}
