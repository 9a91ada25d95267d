/** Finds the servers that are configured, in Tiller's settings and in the files that other programs read. */
import { hash } from 'node:crypto'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { forbids, type Managed } from '../../../core/managed'
import { messageOf } from '../../../core/text'
import { approvalsPath, updateApprovals } from '../../../node/approvals'
import type { Config, ServerList } from '../../../node/config'
import { ConfigError, parseLoosely, readJsonc } from '../../../node/settings-file'
import { type Entry, Input, parseEntry } from './entry'

/** Later ones win. */
export const PROJECT_FILES = ['.cursor/mcp.json', '.mcp.json', '.vscode/mcp.json']

/** With one of these, a program that the organisation allows could be made to run another. */
const LOADS_CODE = /^(PATH|HOME|BASH_ENV|ENV|\w*_OPTIONS|\w*OPTS?|(NODE|LD|DYLD|NPM_CONFIG|PIP|UV)_\w+|PYTHON\w+)$/i

const entries = z.optional(z.record(z.string(), z.unknown()))
const ProjectFile = z.object({ servers: entries, mcpServers: entries, inputs: z.optional(z.array(z.unknown())) })

export interface Definition {
  name: string
  /** As the file spells it. */
  givenName: string
  source: string
  /** What relative paths start from. */
  folder: string
  /** Tiller's home, if the server is the user's own and so must keep out of the project's folder. */
  home?: string
  /** Empty if it cannot be read. */
  entry: Entry
  problem?: string
  /** Those that the entry uses. */
  inputs: Input[]
  /** Of all that decides what would be started. */
  fingerprint: string
  needsApproval: boolean
}

type Listed = ServerList & { folder: string; inputs?: Input[]; isOwn?: boolean; home?: string }

/** `problems` are those that no listed server can show. The user's own servers win, so that a project cannot take their place. */
export async function findServers(
  { servers, root, home, managed }: Config,
  roots: readonly string[],
): Promise<{ definitions: Definition[]; problems: string[] }> {
  const problems: string[] = []
  const lists: Listed[] = []
  for (const folder of roots.toReversed())
    for (const file of PROJECT_FILES)
      await readProjectFile(folder, file).then(
        (list) => lists.push(list),
        (error: unknown) => problems.push(messageOf(error)),
      )
  lists.push(
    ...servers.project.map((list) => ({ ...list, folder: root })),
    ...servers.own.map((list) => ({ ...list, folder: root, isOwn: true, home })),
  )
  const all = lists.flatMap((list) =>
    Object.entries(list.entries).map(([name, value]) => define(list, name, value, servers.approved, managed)),
  )
  const byName = new Map(all.map((definition) => [definition.name, definition]))
  for (const { name, givenName, source } of all) {
    const winner = byName.get(name)?.givenName
    if (winner !== givenName)
      problems.push(
        `${source}: ${JSON.stringify(givenName)} is left out, since it and ${JSON.stringify(winner)} are both called ${name}. Rename one.`,
      )
  }
  return { definitions: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems }
}

/** What the user is shown before approving. JSON spells out control characters, but not those that are invisible. */
export function describeEntry({ entry, inputs }: Definition): string {
  const fields = Object.entries(inputs.length > 0 ? { ...entry, inputs } : entry)
  const text = fields.map(([name, value]) => `${name}: ${JSON.stringify(value)}`).join('\n')
  return text.replace(/\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
}

export function approveServers({ home, root }: Config, definitions: Definition[]): Promise<void> {
  return updateApprovals(approvalsPath(home, root), (approvals) => {
    approvals.servers = [...new Set([...(approvals.servers ?? []), ...definitions.map((each) => each.fingerprint)])]
  })
}

export function setDisabled({ home, root }: Config, name: string, isDisabled: boolean): Promise<void> {
  return updateApprovals(approvalsPath(home, root), (approvals) => {
    const others = (approvals.disabledServers ?? []).filter((each) => each !== name)
    approvals.disabledServers = isDisabled ? [...others, name] : others
  })
}

/** Never holds `__`, so that `SERVER__TOOL` can be read in only one way. */
export const serverName = (given: string): string =>
  (given.slice(0, 64).match(/[\p{L}\p{N}.-]+/gu) ?? ['server']).join('_')

async function readProjectFile(folder: string, file: string): Promise<Listed> {
  const source = join(folder, file)
  const content = await readJsonc(source)
  const { servers, mcpServers, inputs = [] } = parseLoosely(source, ProjectFile, content)
  if (!servers && !mcpServers && Object.keys(Object(content)).length > 0)
    throw new ConfigError(source, 'it has neither "servers" nor "mcpServers".')
  return {
    source,
    folder,
    entries: { ...mcpServers, ...servers },
    inputs: inputs.flatMap((input) => readInput(source, input)),
  }
}

/** One that cannot be read is asked for all the same, by its id alone. */
function readInput(source: string, value: unknown): Input[] {
  try {
    return [parseLoosely(source, Input, value)]
  } catch {
    return []
  }
}

function define(
  { source, folder, inputs: declared, isOwn, isManaged, home }: Listed,
  given: string,
  value: unknown,
  approved: string[],
  managed?: Managed,
): Definition {
  const name = serverName(given)
  let entry: Entry = {}
  let problem: string | undefined
  try {
    entry = parseEntry(source, value)
    // By what it starts or where it connects, since anyone can give a server any name.
    const target = entry.url ?? [entry.command, ...(entry.args ?? [])].join(' ')
    const loaders = [
      ...Object.keys(entry.env ?? {}).filter((each) => LOADS_CODE.test(each)),
      ...(entry.envFile ? ['envFile'] : []),
    ]
    problem = isManaged
      ? undefined
      : forbids(managed, 'mcpServers', [...loaders.map((each) => `${each}=…`), target].join(' '))
  } catch (error) {
    problem = messageOf(error)
  }
  const ids = new Set(Array.from(JSON.stringify(entry).matchAll(/\$\{input:([^}]+)\}/g), ([, id = '']) => id))
  const inputs = [...ids].map((id) => declared?.find((input) => input.id === id) ?? { id })
  const fingerprint = hash('sha256', JSON.stringify([name, folder, entry, inputs]))
  const needsApproval = !isOwn && !problem && !entry.disabled && !approved.includes(fingerprint)
  return { name, givenName: given, source, folder, home, entry, problem, inputs, fingerprint, needsApproval }
}
