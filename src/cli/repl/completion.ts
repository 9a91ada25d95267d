/** What is suggested after a `/` or an `@`. */

import type { Workspace } from '../../core/workspace'
import { findNames, mentionOf } from '../../features/mentions/names'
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
  const offered = recent(offer)
  return async (before) => {
    const word = wordAt(before)
    const query = word.slice(1)
    if (word.startsWith('@')) return mentions(workspace, query)
    if (!word) return []
    const [current, { default: fuzzysort }] = await Promise.all([offered(), import('fuzzysort')])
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

async function mentions(workspace: Workspace, query: string): Promise<Suggestion[]> {
  const names = await findNames(workspace, query, LIMIT)
  // A folder stays open, so that its files are suggested next.
  const inserts = names.map(mentionOf).map((mention) => (mention.endsWith('/') ? mention : `${mention} `))
  const changes = 'changes'.startsWith(query) ? [{ insert: '@changes ', detail: 'Uncommitted git changes' }] : []
  return [...inserts.map((insert) => ({ insert, detail: '' })), ...changes]
}

function recent<T>(load: () => Promise<T>): () => Promise<T> {
  let last: { value: Promise<T>; at: number } | undefined
  return () => {
    if (!last || Date.now() - last.at > FRESH_MS) last = { value: load(), at: Date.now() }
    return last.value
  }
}
