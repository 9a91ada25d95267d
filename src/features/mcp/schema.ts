/** A server's JSON Schemas: as the model is shown them, as they are searched, and as arguments are checked. */
import { clip } from '../../core/text'
import { type Arguments, asArguments as asObject } from '../../core/toolbox'
import { cleanText } from './client/listing'

type Schema = Record<string, unknown>

const MAX_DEPTH = 8
const MAX_SCHEMA_LENGTH = 8000
const MAX_SEARCHED_LENGTH = 4000
const COMBINERS = ['anyOf', 'oneOf', 'allOf']
/** Keywords that hold no schema, and that providers take. The rest are still enforced when a call is checked. */
const PLAIN = [
  'type',
  'enum',
  'const',
  'default',
  'pattern',
  'minimum',
  'maximum',
  'minItems',
  'maxItems',
  'minLength',
  'maxLength',
]

/** The most characters that a description, and the value of a keyword such as `enum`, may take. */
interface Detail {
  description: number
  value: number
}

/** Long enums go first: a wrong value is caught when the call is checked. */
const DETAILS: Detail[] = [MAX_SCHEMA_LENGTH, 1000, 200].map((value) => ({ description: 500, value }))
const TERSE: Detail = { description: 100, value: 100 }
/** Down to here, names are worth more than whole descriptions. */
const TERSE_DEPTH = 3
const BARE: Detail = { description: 0, value: 0 }

/**
 * An object schema without references, in which every array has `items`, and as deep as its size allows.
 * The arguments' names and types, and which are required, stay whatever their size.
 */
export function portableSchema(root: Schema): Schema {
  const shape = (depth: number, detail: Detail): Schema => {
    const top = dereference(root, root)
    const each = (part: unknown): Schema => simplify(part, root, depth, detail)
    // Alternatives at the top hold the arguments themselves, so they cost no level.
    const own = each(Object.fromEntries(Object.entries(top).filter(([key]) => !COMBINERS.includes(key))))
    return asOneObject({ ...own, ...Object.fromEntries(COMBINERS.map((key) => [key, listOf(top[key]).map(each)])) })
  }
  function fitting(depth: number): Schema | undefined {
    for (const detail of depth <= TERSE_DEPTH ? [...DETAILS, TERSE] : DETAILS) {
      const schema = shape(depth, detail)
      if (JSON.stringify(schema).length <= MAX_SCHEMA_LENGTH) return schema
    }
    return undefined
  }
  let best: Schema | undefined
  // A level at a time, since references can make the whole of it endless.
  for (let depth = 1; depth <= MAX_DEPTH; depth++) {
    const deeper = fitting(depth)
    if (!deeper) break
    best = deeper
  }
  return { type: 'object', ...(best ?? shape(1, BARE)) }
}

/** What a schema says of itself, without the schemas inside it. */
function keywords(schema: Schema, detail: Detail, isDescribed: boolean): Schema {
  const fits = (key: string): boolean => key === 'type' || JSON.stringify(schema[key]).length <= detail.value
  const result = Object.fromEntries(Object.entries(schema).filter(([key]) => PLAIN.includes(key) && fits(key)))
  const { description, format } = schema
  const dropped = result.enum ? [] : listOf(schema.enum)
  if (dropped.length > 0 && dropped.every((value) => typeof value === 'string')) result.type ??= 'string'
  const text = [
    isDescribed && typeof description === 'string' && cleanText(description, detail.description),
    // Some providers refuse all but a few values of `format`.
    typeof format === 'string' && `Format: ${cleanText(format, 40)}.`,
    dropped.length > 0 && `One of ${dropped.length} values, such as ${cleanText(JSON.stringify(dropped[0]), 60)}.`,
  ].filter(Boolean)
  return text.length > 0 && detail !== BARE ? { ...result, description: text.join(' ') } : result
}

function simplify(given: unknown, root: Schema, depth: number, detail: Detail): Schema {
  const schema = dereference(asObject(given) ?? {}, root)
  const typeOnly = (child: unknown): Schema => {
    const { type } = dereference(asObject(child) ?? {}, root)
    return type ? { type, ...([type].flat().includes('array') && { items: {} }) } : {}
  }
  const inner = (child: unknown): Schema => (depth > 0 ? simplify(child, root, depth - 1, detail) : typeOnly(child))
  // The last level has no descriptions, so a schema that is too large keeps its names and types.
  const result = keywords(schema, detail, depth > 0)
  if ([schema.type].flat().includes('array')) result.items = inner(schema.items)
  for (const key of COMBINERS) if (listOf(schema[key]).length > 0) result[key] = listOf(schema[key]).map(inner)
  if (depth === 0) return result

  const properties = asObject(schema.properties)
  if (properties)
    result.properties = Object.fromEntries(Object.entries(properties).map(([name, child]) => [name, inner(child)]))
  const required = listOf(schema.required).filter((name) => typeof name === 'string' && properties?.[name])
  if (required.length > 0) result.required = required
  if (asObject(schema.additionalProperties)) result.additionalProperties = inner(schema.additionalProperties)
  return result
}

/** Only a pointer into the same schema is followed. */
function dereference(schema: Schema, root: Schema): Schema {
  let current = schema
  for (let hops = 0; typeof current.$ref === 'string' && hops < MAX_DEPTH; hops++) {
    const { $ref, ...beside } = current
    const [start, ...path] = $ref.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
    const target = path.reduce<unknown>((node, step) => Object(node)[step], start === '#' ? root : undefined)
    current = { ...asObject(target), ...beside }
  }
  return current
}

/** Providers refuse alternatives at the top, so their properties are pooled. */
function asOneObject(schema: Schema): Schema {
  const parts = (keys: string[]): Schema[] => [schema, ...keys.flatMap((key) => listOf(schema[key]) as Schema[])]
  const required = [...new Set(parts(['allOf']).flatMap((part) => listOf(part.required)))]
  const properties = Object.assign({}, ...parts(COMBINERS).map((part) => part.properties))
  const { additionalProperties } = schema
  return {
    properties,
    ...(required.length > 0 && { required }),
    ...(asObject(additionalProperties) && { additionalProperties }),
  }
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

/** The names and descriptions of the parameters, however they are nested. */
export function parameterText(root: Schema): string {
  const words = (node: unknown, depth: number): string[] => {
    if (typeof node !== 'object' || node === null || depth > 2 * MAX_DEPTH) return []
    return Object.entries(node).flatMap(([key, value]) => {
      if (key === 'description' && typeof value === 'string') return value
      return [...(key === 'properties' ? Object.keys(asObject(value) ?? {}) : []), ...words(value, depth + 1)]
    })
  }
  return words(root, 0).join(' ').slice(0, MAX_SEARCHED_LENGTH)
}

/** Gives the arguments to send, or what is wrong with them. */
export async function checkArguments(schema: Schema, given: Arguments): Promise<Arguments | string> {
  const { CfWorkerJsonSchemaValidator } = await import('@modelcontextprotocol/client/validators/cf-worker')
  // Models often spell an unused optional argument as null.
  const withoutNulls = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null))
  try {
    const validate = new CfWorkerJsonSchemaValidator().getValidator(schema)
    if (validate(given).valid) return given
    const { errorMessage } = validate(withoutNulls)
    return errorMessage ? clip(errorMessage, 600) : withoutNulls
  } catch {
    // A schema that cannot be used is no fault of the call's, and the server checks too.
    return given
  }
}
