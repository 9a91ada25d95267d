/** Reads a server's tools and prompts one by one, since the SDK refuses a whole list for one that is wrong. */
import { hash } from 'node:crypto'
import type { Client } from '@modelcontextprotocol/client'
import * as z from 'zod/mini'
import { clip, messageOf, oneLine, withoutControls } from '../../../core/text'
import type { Definition } from './sources'

const MAX_PAGES = 500
const MAX_ITEMS = 10_000
const MAX_DESCRIPTION = 2000
/** What every provider takes as the name of a tool. */
const PORTABLE_NAME = /^[A-Za-z_][\w-]{0,63}$/

/** Invisible characters go too: they can hold instructions that the user would never see. */
export const cleanText = (text: string, length: number): string =>
  clip(
    withoutControls(text.slice(0, 2 * length))
      .replace(/\p{Cf}/gu, '')
      .trim(),
    length,
  )

/** A name goes into rules, lists and notes, so it has no wildcard, comma, tag or line break. */
const name = z.string().check(z.regex(/^(?!\s)[^\p{C}\p{Zl}\p{Zp}*,<>]{1,128}(?<!\s)$/u))
const description = z.pipe(
  z.nullish(z.string()),
  z.transform((text) => cleanText(text ?? '', MAX_DESCRIPTION)),
)

const ListedTool = z.object({
  name,
  description,
  inputSchema: z.nullish(z.record(z.string(), z.unknown())),
  annotations: z.nullish(z.object({ readOnlyHint: z.optional(z.unknown()) })),
})

const ListedPrompt = z.object({
  name,
  description,
  arguments: z.nullish(z.array(z.object({ name, required: z.nullish(z.boolean()) }))),
})

const Page = z.object({
  tools: z.optional(z.array(z.unknown())),
  prompts: z.optional(z.array(z.unknown())),
  nextCursor: z.nullish(z.string()),
})

export interface McpTool {
  /** `SERVER__TOOL`, which rules are matched against. */
  name: string
  /** The same, unless a provider would refuse it. */
  alias: string
  /** With the server's name as its file spells it. */
  givenName: string
  server: string
  /** As the server knows it. */
  ownName: string
  description: string
  schema: Record<string, unknown>
  readOnly: boolean
}

export type McpPrompt = z.infer<typeof ListedPrompt>

export interface Lister {
  client: Client
  signal: AbortSignal
  log(line: string): void
}

async function listTools({ name: server, givenName }: Definition, lister: Lister): Promise<McpTool[]> {
  return (await list('tools', ListedTool, lister)).map((tool) => ({
    name: `${server}__${tool.name}`,
    alias: aliasOf(server, tool.name),
    givenName: `${givenName}__${tool.name}`,
    server,
    ownName: tool.name,
    description: tool.description,
    schema: tool.inputSchema ?? {},
    readOnly: tool.annotations?.readOnlyHint === true,
  }))
}

export async function listAll(definition: Definition, lister: Lister): Promise<[McpTool[], McpPrompt[]]> {
  const prompts = list('prompts', ListedPrompt, lister).catch((error: unknown) => {
    lister.log(`Its prompts could not be listed: ${messageOf(error)}`)
    return []
  })
  return Promise.all([listTools(definition, lister), prompts])
}

/** Sorted by name, so that a server's order cannot change a request. */
async function list<T extends { name: string }>(
  kind: 'tools' | 'prompts',
  schema: z.ZodMiniType<T>,
  { client, signal, log }: Lister,
): Promise<T[]> {
  if (!client.getServerCapabilities()?.[kind]) return []
  const found = new Map<string, T>()
  const cursors = new Set<string | undefined>()
  let cursor: string | undefined
  while (!cursors.has(cursor) && cursors.size < MAX_PAGES && found.size < MAX_ITEMS) {
    cursors.add(cursor)
    const page = await client.request({ method: `${kind}/list`, params: cursor ? { cursor } : {} }, Page, { signal })
    for (const item of page[kind]?.slice(0, MAX_ITEMS) ?? []) {
      const { data } = schema.safeParse(item)
      if (data) found.set(data.name, data)
      else log(`Left out one of its ${kind}, which is not valid: ${oneLine(JSON.stringify(item), 200)}`)
    }
    cursor = page.nextCursor || undefined
  }
  return [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1))
}

/** Depends on nothing but the name, so it means the same tool after any change to the lists. */
function aliasOf(server: string, tool: string): string {
  const whole = `${server}__${tool}`
  if (PORTABLE_NAME.test(whole)) return whole
  const plain = (text: string): string => text.replace(/[^\w-]/g, '_')
  return `${plain(server)
    .replace(/^[\d-]/, '_$&')
    .slice(0, 18)}__${plain(tool).slice(0, 35)}_${hash('sha1', whole).slice(0, 8)}`
}
