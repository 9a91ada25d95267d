/** What is suggested after a `/` or an `@`. */
import fuzzysort from 'fuzzysort'
import { shortPath } from '../../core/paths'
import type { Workspace } from '../../core/workspace'
import { invocables, TERMINAL_COMMANDS } from '../../protocol/commands'
import type { Offer } from '../../protocol/offer'

export interface Suggestion {
  /** Replaces the word before the cursor. */
  insert: string
  detail: string
}

const LIMIT = 50
/** Long enough to type a name without listing again. */
const FRESH_MS = 5000

export const wordAt = (before: string): string => /(?<=^|\s)[/@]\S*$/.exec(before.slice(-300))?.[0] ?? ''

export function completer(
  workspace: Workspace,
  offer: () => Promise<Offer>,
): (before: string) => Promise<Suggestion[]> {
  const [names, offered] = [recent(() => listNames(workspace)), recent(offer)]
  return async (before) => {
    const word = wordAt(before)
    const query = word.slice(1)
    if (word.startsWith('@')) return mentions(await names(), query)
    if (!word) return []
    const current = await offered()
    // Within a message only a skill works, and a slash may as well start a path.
    const isFirst = before.trimStart() === word
    const all = isFirst ? invocables(TERMINAL_COMMANDS, current).flatMap(([, each]) => each) : current.skills
    const starting = all.filter(({ name }) => name.startsWith(query.toLowerCase()))
    const loose = isFirst ? fuzzysort.go(query, all, { key: 'name', threshold: 0.3 }).map(({ obj }) => obj) : []
    return [...new Set([...starting, ...loose])].map(({ name, description }) => ({
      insert: `/${name} `,
      detail: description,
    }))
  }
}

function mentions(names: string[], query: string): Suggestion[] {
  const found = query
    ? fuzzysort.go(query, names, { limit: LIMIT, threshold: 0 }).map(({ target }) => target)
    : names
        .filter((name) => !/\/./.test(name))
        .sort()
        .slice(0, LIMIT)
  const changes = 'changes'.startsWith(query) ? [{ insert: '@changes ', detail: 'Uncommitted git changes' }] : []
  // A folder stays open, so that its files are suggested next.
  const mention = (name: string): string =>
    /[\s`]|[.,;:!?)]$/.test(name) ? `@"${name}" ` : name.endsWith('/') ? `@${name}` : `@${name} `
  return [...found.map((name) => ({ insert: mention(name), detail: '' })), ...changes]
}

/** Every file, and every folder with a slash at its end. */
async function listNames(workspace: Workspace): Promise<string[]> {
  const files = (await workspace.listFiles(workspace.roots)).map((path) => shortPath(workspace.roots, path))
  const folders = files.flatMap((file) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1)))
  return [...files, ...new Set(folders)]
}

function recent<T>(load: () => Promise<T>): () => Promise<T> {
  let last: { value: Promise<T>; at: number } | undefined
  return () => {
    if (!last || Date.now() - last.at > FRESH_MS) last = { value: load(), at: Date.now() }
    return last.value
  }
}
