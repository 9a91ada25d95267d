/** The `${…}` variables of an entry. */
import { homedir } from 'node:os'
import { basename, sep } from 'node:path'
import { secretsIn } from './secrets'
import type { Definition } from './sources'

/** A default may hold variables of its own, two deep. */
const VARIABLE = /\$\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)\}/g
const WORD = new RegExp(`(?:${VARIABLE.source}|"[^"]*"|'[^']*'|\\S)+`, 'g')
/** These only VS Code could fill in, or they name an input or a folder that is not there. */
const UNAVAILABLE = /^(?:config|command|input|workspaceFolder):(?![-+=?])/

export class InputNeeded extends Error {}

export interface Values {
  /** Without Tiller's keys. */
  env: NodeJS.ProcessEnv
  inputs: Record<string, string>
  roots: readonly string[]
  conceal(secrets: string[]): void
  /** Something that the user should know, though the server can start. */
  remark(text: string): void
}

export const expand = (text: string, definition: Definition, values: Values): string =>
  text.replace(VARIABLE, (_, name: string) => lookUp(name, definition, values))

export const isOneVariable = (text: string): boolean => text.match(VARIABLE)?.[0] === text

/** Splits at spaces outside quotes and variables. */
export const splitWords = (line: string): string[] =>
  (line.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))

function lookUp(name: string, definition: Definition, values: Values): string {
  const { env, inputs, roots } = values
  const { folder } = definition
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

  const input = definition.inputs.find(({ id }) => name === `input:${id}`)
  if (input) {
    if (!Object.hasOwn(inputs, input.id)) throw new InputNeeded(`It needs a value for "${input.id}".`)
    const value = inputs[input.id] ?? ''
    // What the user typed is taken as it is.
    const isFromFile = value === input.default || input.options?.includes(value)
    return isFromFile ? expand(value, { ...definition, inputs: [] }, values) : value
  }
  if (UNAVAILABLE.test(name)) throw new Error(`Tiller cannot fill in $\{${name}}. Write the value in its place.`)
  return fromEnvironment(name, definition, values)
}

function fromEnvironment(name: string, definition: Definition, values: Values): string {
  const [, prefix, variable, fallback] = /^(env:)?([A-Za-z_]\w*)(?::-(.*))?$/s.exec(name) ?? []
  // No variable of these formats, such as a shell's `${1}`.
  if (!variable) return `$\{${expand(name, definition, values)}}`
  const value = values.env[variable]
  values.conceal(secretsIn(variable, value))
  if (!value && fallback !== undefined) return expand(fallback, definition, values)
  if (value !== undefined) return value
  const why = "is not set or holds a key of Tiller's"
  // VS Code and Cursor take a variable that is not set to be empty. The bare form has its own way to say so.
  if (!prefix) throw new Error(`It needs the variable ${variable}, which ${why}.`)
  values.remark(`$\{${name}} is empty, since ${variable} ${why}, which no server gets.`)
  return ''
}
