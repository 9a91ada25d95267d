import { minuteOf } from '../node/history/time'
import type { SessionStore, SessionSummary } from '../node/session-store'
import type { Flags } from './options'
import { printAside, printJson, printOut } from './print'

const MOST_HITS = 20

/** Lists the folder's chats, or with a query the places in them that match it. */
export async function sessionsCommand(query: string, store: SessionStore, { json }: Flags): Promise<number> {
  const print = ({ id, ...rest }: SessionSummary, detail = ''): void =>
    json
      ? printJson({ sessionId: id, ...rest })
      : printOut(`${id}  ${minuteOf(rest.updatedAt)}  ${rest.title}\n${detail}`)

  if (!query.trim()) {
    for (const chat of store.list()) print(chat)
    return 0
  }
  const { searchHistory } = await import('../node/history')
  const hits = await searchHistory(store, query, { limit: MOST_HITS })
  for (const hit of hits) print(hit, `  ${hit.heading}: ${hit.snippet}\n`)
  if (hits.length === 0) printAside('No chat has those words.')
  return 0
}
