/** Reads settings as people write them, and says exactly what is wrong with those that cannot be used. */
import { existsSync } from 'node:fs'
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser'
import * as z from 'zod/mini'
import english from 'zod/v4/locales/en.js'
import { withoutBom } from '../core/encoding'
import { Settings } from '../core/settings'
import { messageOf } from '../core/text'
import { readUserFile } from './user-files'

const MAX_BYTES = 5_000_000

export class ConfigError extends Error {
  constructor(
    readonly source: string,
    problem: string,
  ) {
    super(`${source}: ${problem}`)
  }
}

/** Settings from one place. */
export interface Layer {
  source: string
  settings: Settings
  warnings: string[]
}

export const readLayer = async (path: string): Promise<Layer> => toLayer(path, await readJsonc(path))

export const parseLayer = (source: string, jsonc: string): Layer => toLayer(source, parseJsonc(source, jsonc))

/** A file that is missing or empty holds an empty object. */
export async function readJsonc(path: string): Promise<unknown> {
  if (!existsSync(path)) return {}
  const text = await readUserFile(path, MAX_BYTES).catch((error) => {
    throw new ConfigError(path, messageOf(error))
  })
  return parseJsonc(path, text)
}

export function parseJsonc(source: string, jsonc: string): unknown {
  const text = withoutBom(jsonc)
  const errors: ParseError[] = []
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  const [first] = errors
  if (!first) return value ?? {}
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase()
  // A no-break space or a curly quote, as a paste brings, cannot be told by eye.
  const point = text.codePointAt(first.offset) ?? 0
  const symbol = point > 0x7e ? `, at the character U+${point.toString(16).toUpperCase().padStart(4, '0')}` : ''
  throw new ConfigError(source, `${problem} on line ${text.slice(0, first.offset).split('\n').length}${symbol}.`)
}

export function toLayer(source: string, value: unknown): Layer {
  const unknown: string[] = []
  const settings = parseLoosely(source, Settings, value, unknown)
  const warnings = unknown.map((name) => `${source}: "${name}" is not a setting, and was ignored.`)
  return { source, settings, warnings }
}

/** Adds the names that the schema does not have to `unknown`. */
export function parseLoosely<T>(source: string, schema: z.ZodMiniType<T>, value: unknown, unknown: string[] = []): T {
  const parsed = schema.safeParse(tidy(schema, value, unknown), { error: english().localeError })
  if (parsed.success) return parsed.data
  const problems = parsed.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '))
  throw new ConfigError(source, `${problems.join('; ')}.`)
}

const loosely = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '')

/** Forgives letter case in names and choices, numbers in quotes, and null or "" for a setting that is not set. */
function tidy(schema: z.core.$ZodType, value: unknown, unknown: string[], prefix = ''): unknown {
  if (schema instanceof z.ZodMiniOptional) return tidy(schema.def.innerType, value, unknown, prefix)
  if (schema instanceof z.ZodMiniUnion) {
    const readings = schema.def.options.map((option) => tidy(option, value, unknown, prefix))
    return readings.find((reading) => schema.safeParse(reading).success) ?? value
  }
  if (typeof value === 'string') {
    if (schema instanceof z.ZodMiniNumber) return Number.isNaN(Number(value)) ? value : Number(value)
    if (schema instanceof z.ZodMiniLiteral) return schema.def.values.find((each) => String(each) === value) ?? value
    if (!(schema instanceof z.ZodMiniEnum)) return value.trim()
    return Object.keys(schema.def.entries).find((choice) => loosely(choice) === loosely(value)) ?? value
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  const entries = Object.entries(value).filter(([key, item]) => key !== '$schema' && (item ?? '') !== '')
  if (schema instanceof z.ZodMiniRecord) {
    return Object.fromEntries(entries.map(([key, item]) => [key, tidy(schema.def.valueType, item, unknown)]))
  }
  if (!(schema instanceof z.ZodMiniObject)) return value
  const fields = entries.flatMap(([key, item]) => {
    const [name, field] = Object.entries(schema.shape).find(([known]) => loosely(known) === loosely(key)) ?? []
    if (name && field) return [[name, tidy(field, item, unknown, `${prefix}${name}.`)]]
    unknown.push(prefix + key)
    return []
  })
  return Object.fromEntries(fields)
}
