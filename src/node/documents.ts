/** Markdown files with a YAML header, such as skills and modes, read as people really write them. */
import { readdirSync, statSync } from 'node:fs'
import { isSecretPath } from '../core/policy/secrets'
import { type Rule, rulesOf } from '../core/settings'
import { hasCode, messageOf } from '../core/text'
import { realPath } from './real-path'
import { toLayer } from './settings-file'
import { readUserFile } from './user-files'

const MAX_BYTES = 500_000

/** One unquoted line of prose, in which YAML would take `#` for a comment, and brackets for a list. */
const PLAIN_TEXT = /^(description|argument[-_]hint)[ \t]*:[ \t]+([^\s"'>|].*)$(?!\n[ \t]+\S)/gim
const SIMPLE_FIELD = /^([\w-]+): +(?!null$)(?:([a-z][\w-]*)|"([^"\\\n]*)")$/gm
/** Fields that hold something back, and so must never be lost to a slip. */
const RESTRICTION = /^[ \t]*(disable[-_]model[-_]invocation|read[-_]?only|permission)[ \t]*:/gim

export interface Document {
  path: string
  /** Names are in lower case, without dashes or underscores. */
  header: Record<string, unknown>
  body: string
}

/** A file that could not be used. */
export interface Skipped {
  path: string
  reason: string
}

/** Gives nothing for a folder that may not be read, and no names for one that is not there. */
export function namesIn(folder: string): string[] | undefined {
  try {
    return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : []
  } catch (error) {
    return hasCode(error, 'ENOTDIR') ? [] : undefined
  }
}

/** Makes something of each file. One that has not changed since the last call is not read again. */
export function documentLoader<T>(
  interpret: (document: Document) => T,
): (paths: string[]) => Promise<{ loaded: T[]; skipped: Skipped[] }> {
  const cache = new Map<string, { stamp: string; value: T }>()

  async function load(path: string): Promise<T> {
    const { size, mtimeMs, ctimeMs } = statSync(path)
    const stamp = `${size}:${mtimeMs}:${ctimeMs}`
    const known = cache.get(path)
    if (known?.stamp === stamp) return known.value
    const value = interpret(await readDocument(path))
    cache.set(path, { stamp, value })
    return value
  }

  return async (paths) => {
    const result = { loaded: [] as T[], skipped: [] as Skipped[] }
    for (const path of paths) {
      await load(path).then(
        (value) => result.loaded.push(value),
        (error: unknown) => result.skipped.push({ path, reason: messageOf(error) }),
      )
    }
    return result
  }
}

async function readDocument(path: string): Promise<Document> {
  const real = realPath(path)
  if (!/\.md$/i.test(real) || isSecretPath(real)) throw new Error('It is not a Markdown file.')
  const text = (await readUserFile(real, MAX_BYTES)).trim()
  const start = text.replace(/^(<!--.*?-->\s*)+/s, '')
  if (!/^-{3,}[ \t]*\n/.test(start)) return { path, header: {}, body: text }
  const [, yaml, body = ''] = /^-{3,}[ \t]*\n(.*?)^(?:-{3,}|\.\.\.)[ \t]*$(.*)/ms.exec(start) ?? []
  if (yaml === undefined) throw new Error('Its header has no closing --- line.')

  const plain = [...yaml.matchAll(PLAIN_TEXT)].map(([, name = '', value]) => [name, value] as const)
  const fields = [...(simpleFields(yaml.replace(PLAIN_TEXT, '')) ?? Object.entries(await parseHeader(yaml))), ...plain]
  const header = Object.fromEntries(fields.map(([name, value]) => [fieldName(name), value]))
  const lost = [...yaml.matchAll(RESTRICTION)].find(([, name = '']) => (header[fieldName(name)] ?? null) === null)
  if (lost) throw new Error(`"${lost[1]}" in its header has no value of its own. Check the indentation.`)
  return { path, header, body: body.trim() }
}

/** The built-in skills have no others, so most chats start without loading a YAML parser. */
function simpleFields(yaml: string): [string, unknown][] | undefined {
  if (yaml.replace(SIMPLE_FIELD, '').trim()) return undefined
  return [...yaml.matchAll(SIMPLE_FIELD)].map(([, name = '', word, quoted]) => [name, word ?? quoted])
}

const fieldName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '')

/** Strictly first. Then field by field, where one that is not YAML, such as `description: Deploy: now`, is plain text. */
async function parseHeader(yaml: string): Promise<object> {
  const { load } = await import('js-yaml')
  const parse = (text: string): object | undefined => {
    try {
      const value: unknown = load(text)
      return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined
    } catch {
      return undefined
    }
  }
  const leniently = (field: string): object => {
    const [, name, value = ''] = /^([\w.-]+)[ \t]*:(.*)$/s.exec(field) ?? []
    if (!name) throw new Error(`Its header has a line that is not "name: value": ${field.split('\n', 1)}`)
    return (
      parse(field.replace(/^\t+/gm, (tabs) => ' '.repeat(8 * tabs.length))) ?? {
        [name]: value.trim().replace(/\s*\n\s*/g, ' '),
      }
    )
  }
  const fields = (): string[] =>
    yaml
      .replace(/^#.*\n/gm, '')
      .split(/\n(?=[^\s-])/)
      .filter((field) => field.trim())
  return parse(yaml) ?? Object.assign({}, ...fields().map(leniently))
}

export function textField({ header }: Document, name: string): string | undefined {
  const value = header[name]
  return value === undefined || value === null || typeof value === 'object'
    ? undefined
    : String(value).trim() || undefined
}

/** A switch that is not understood is an error, since it may be one that holds something back. */
export function flagField(document: Document, name: string): boolean {
  const value = textField(document, name) ?? 'false'
  if (!/^(true|yes|on|1|false|no|off|0)$/i.test(value)) throw new Error(`"${value}" is neither true nor false.`)
  return /^(true|yes|on|1)$/i.test(value)
}

/** Takes `permission: { skill: deny }` as in the configuration, and `permission.skill: deny`. */
export function rulesField({ header }: Document): Rule[] {
  const dotted = Object.entries(header).flatMap(([name, value]) =>
    name.startsWith('permission.') ? [[name.slice(11), value]] : [],
  )
  // Checking settings is slow, and most headers have no rules.
  return [header.permission, dotted.length > 0 ? Object.fromEntries(dotted) : undefined].flatMap((permission) => {
    if (permission === undefined) return []
    const { settings, warnings } = toLayer('Its header', { permission })
    if (warnings[0]) throw new Error(warnings[0].replace(', and was ignored', ''))
    return rulesOf(settings)
  })
}
