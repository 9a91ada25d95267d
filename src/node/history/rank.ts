/** BM25 over the indexes of many chats. Only the query's own buckets are read, and nothing is kept afterwards. */
import type { StoredChat } from '../session-store'
import { withIndex } from './chat-index'
import type { Pause } from './pacing'
import { bucketOf, findPostings, hashOf, passageOf, weightOf } from './postings'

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
  return all.flatMap((matches) => best(matches, rarities, ranking.each)).sort((a, b) => b.score - a.score)
}

async function lookUp(chats: StoredChat[], hashes: number[], { pause, onProgress }: Ranking): Promise<Matches[]> {
  const all: Matches[] = []
  for (const [done, chat] of chats.entries()) {
    onProgress?.(done, chats.length)
    const matches = await withIndex(chat, pause, ({ passages, bucket }) => {
      return { chat, passages, lists: hashes.map((hash) => findPostings(bucket(bucketOf(hash)), hash)) }
      // One bad chat must not hide the others. Opening it gives the reason.
    }).catch(() => undefined)
    if (matches) all.push(matches)
    await pause()
  }
  return all
}

function best({ chat, passages, lists }: Matches, rarities: number[], most: number): Candidate[] {
  if (!lists.some(Boolean)) return []
  const [sums, counts] = [new Float32Array(passages), new Uint8Array(passages)]
  for (const [term, list = []] of lists.entries()) {
    const rarity = rarities[term] ?? 0
    for (let at = 0; at < list.length; at++) {
      const posting = list[at] as number
      const number = passageOf(posting)
      sums[number] = (sums[number] as number) + rarity * weightOf(posting)
      counts[number] = (counts[number] as number) + 1
    }
  }
  const top: Candidate[] = []
  let toBeat = 0
  for (let number = passages - 1; number >= 0; number--) {
    // Having more of the terms counts for more than having one of them often.
    const score = (sums[number] as number) * (counts[number] as number)
    if (score <= toBeat) continue
    top.splice(top.findLastIndex((other) => other.score >= score) + 1, 0, { chat, number, score })
    if (top.length > most) top.pop()
    toBeat = top[most - 1]?.score ?? 0
  }
  return top
}
