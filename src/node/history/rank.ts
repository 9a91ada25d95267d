/** BM25 over the indexes of many chats. Only the query's own buckets are read, and nothing is kept afterwards. */
import type { StoredChat } from '../session-store'
import { withIndex } from './chat-index'
import type { Pause } from './pacing'
import { addToTally, bucketOf, findPostings, hashOf, type Tally } from './postings'

export interface Candidate {
  chat: StoredChat
  number: number
  score: number
}

/** A chat's postings for each term of the query. */
interface Matches {
  chat: StoredChat
  passages: number
  lists: (Uint32Array | undefined)[]
}

export interface Ranking {
  /** How many candidates one chat may give. */
  each: number
  pause: Pause
  onProgress?(done: number, total: number): void
}

/** The best first, and among equals in the order of the chats. */
export async function rank(chats: StoredChat[], terms: string[], ranking: Ranking): Promise<Candidate[]> {
  const all = await lookUp(chats, terms.map(hashOf), ranking)
  const total = all.reduce((sum, { passages }) => sum + passages, 0)
  const rarities = terms.map((_, term) => {
    const count = all.reduce((sum, { lists }) => sum + (lists[term]?.length ?? 0), 0)
    return Math.log(1 + (total - count + 0.5) / (count + 0.5))
  })
  // One tally serves every chat, as making typed arrays would cost more than filling them.
  const longest = all.reduce((most, { passages }) => Math.max(most, passages), 0)
  const tally = { sums: new Float64Array(longest), counts: new Uint8Array(longest) }
  const candidates: Candidate[] = []
  for (const matches of all) {
    if (!matches.lists.some(Boolean)) continue
    tally.sums.fill(0, 0, matches.passages)
    tally.counts.fill(0, 0, matches.passages)
    for (const [term, list] of matches.lists.entries()) if (list) addToTally(tally, list, rarities[term] ?? 0)
    candidates.push(...best(matches, tally, ranking.each))
  }
  return candidates.sort((a, b) => b.score - a.score)
}

async function lookUp(chats: StoredChat[], hashes: number[], { pause, onProgress }: Ranking): Promise<Matches[]> {
  const all: Matches[] = []
  for (const [done, chat] of chats.entries()) {
    onProgress?.(done, chats.length)
    // One bad chat must not hide the others. Opening it gives the reason.
    const matches = await withIndex(chat, pause, ({ passages, bucket }) => ({
      chat,
      passages,
      lists: hashes.map((hash) => findPostings(bucket(bucketOf(hash)), hash)),
    })).catch(() => undefined)
    if (matches) all.push(matches)
    await pause()
  }
  return all
}

function best({ chat, passages }: Matches, { sums, counts }: Tally, most: number): Candidate[] {
  const top: Candidate[] = []
  let toBeat = 0
  for (let number = passages - 1; number >= 0; number--) {
    // Having more of the terms counts for more than having one of them often.
    const score = (sums[number] as number) * (counts[number] as number)
    if (score <= toBeat) continue
    let at = Math.min(top.length, most - 1)
    for (; at > 0 && (top[at - 1] as Candidate).score < score; at--) top[at] = top[at - 1] as Candidate
    top[at] = { chat, number, score }
    if (top.length === most) toBeat = (top[most - 1] as Candidate).score
  }
  return top
}
