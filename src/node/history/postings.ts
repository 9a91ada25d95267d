/**
 * Which passages of a chat have which terms. A term is known by its hash, and a posting is one word: a passage's
 * number, and in the low byte the term's weight there. A bucket lists terms as hash, count, postings.
 */
import { type Analyzer, createAnalyzer } from '../../core/search/terms'

export type Postings = Map<number, number[]>

/** For each passage of a chat, the weight and the number of the terms that it has. */
export interface Tally {
  sums: Float64Array
  counts: Uint8Array
}

export const BUCKETS = 128

const K1 = 1.2
const B = 0.6
/** BM25 takes the mean length. A fixed one means that a stored weight never has to change. */
const USUAL_LENGTH = 100
/** A whole run of word characters and dashes, with a dash or an underscore between two of the others. */
const JOINED_NAME = /(?<![\w-])[_-]*[a-zA-Z\d]+[_-]+[a-zA-Z\d][\w-]*/g

export const bucketOf = (hash: number): number => hash % BUCKETS

/** The usual terms, and `snake_case` and `kebab-case` names whole, since their parts are often common words. */
export async function historyAnalyzer(): Promise<Analyzer> {
  const analyze = await createAnalyzer()
  return (text) => analyze(text).concat(text.match(JOINED_NAME)?.map((name) => name.toLowerCase()) ?? [])
}

/** FNV-1a, cut to 30 bits so that V8 need not box it. */
export function hashOf(term: string): number {
  let hash = 0x811c9dc5
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193)
  return hash >>> 2
}

export function addPassage(postings: Postings, passage: number, terms: string[]): void {
  const counts = new Map<number, number>()
  for (const term of terms) {
    const hash = hashOf(term)
    counts.set(hash, (counts.get(hash) ?? 0) + 1)
  }
  const damping = K1 * (1 - B + (B * terms.length) / USUAL_LENGTH)
  for (const [hash, count] of counts) {
    const posting = passage * 0x100 + Math.ceil((0xff * count) / (count + damping))
    const list = postings.get(hash)
    if (list) list.push(posting)
    else postings.set(hash, [posting])
  }
}

export function toBuckets(postings: Postings): Uint32Array[] {
  const buckets = Array.from({ length: BUCKETS }, (): number[] => [])
  for (const [hash, list] of postings) {
    const bucket = buckets[bucketOf(hash)] as number[]
    bucket.push(hash, list.length)
    for (const posting of list) bucket.push(posting)
  }
  return buckets.map((bucket) => new Uint32Array(bucket))
}

export function fromBuckets(buckets: Uint32Array[]): Postings {
  const postings: Postings = new Map()
  for (const bucket of buckets)
    for (let at = 0; at < bucket.length; at = endOf(bucket, at))
      postings.set(bucket[at] as number, Array.from(bucket.subarray(at + 2, endOf(bucket, at))))
  return postings
}

export function findPostings(bucket: Uint32Array, hash: number): Uint32Array | undefined {
  for (let at = 0; at < bucket.length; at = endOf(bucket, at))
    if (bucket[at] === hash) return bucket.subarray(at + 2, endOf(bucket, at))
  return undefined
}

export function addToTally({ sums, counts }: Tally, list: Uint32Array, rarity: number): void {
  for (let at = 0; at < list.length; at++) {
    const posting = list[at] as number
    const passage = posting >>> 8
    sums[passage] = (sums[passage] as number) + rarity * (posting & 0xff)
    counts[passage] = (counts[passage] as number) + 1
  }
}

const endOf = (bucket: Uint32Array, term: number): number => term + 2 + (bucket[term + 1] ?? 0)
