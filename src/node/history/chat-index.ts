/**
 * One chat's index, a file in its folder. It is only ever replaced whole, and says how much of the log it covers,
 * so two processes need no lock: whichever saves last leaves a true index.
 */
import { randomUUID } from 'node:crypto'
import { closeSync, fstatSync, openSync } from 'node:fs'
import { rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { INDEX_FILE, LOG_FILE, PRIVATE, readBytes, readLines } from '../session-log'
import type { StoredChat } from '../session-store'
import { type Blocks, checksum, packBlocks, readBlocks } from './blocks'
import type { Pause } from './pacing'
import { type Passage, PassageReader } from './passages'
import { addPassage, BUCKETS, fromBuckets, historyAnalyzer, type Postings, toBuckets } from './postings'

/** Goes up whenever the layout, the passages or the analyzer's terms change. */
const VERSION = 1
/** The blocks after the buckets. */
const PLACES = BUCKETS
const STATE = BUCKETS + 1
/** A passage's place is the span of its call's line, the span of its own, and which of that line's passages it is. */
const PLACE_LENGTH = 5
const SEAM_BYTES = 256

interface Contents {
  postings: Postings
  places: number[]
  /** The log is indexed up to here. */
  end: number
  /** The line of the oldest call that had no result by then. */
  resume: number
}

interface ChatIndex {
  passages: number
  bucket: Blocks
  places(): Uint32Array
}

/** Gives `use` the chat's index, having first brought it up to date if it is behind, missing or damaged. */
export async function withIndex<T>(chat: StoredChat, pause: Pause, use: (index: ChatIndex) => T): Promise<T> {
  const fresh = fromDisk(chat, (blocks) => {
    const state = blocks(STATE)
    const isFresh = state[0] === chat.size && state[1] === stampOf(chat)
    return isFresh ? { value: use(asIndex(blocks, state)) } : undefined
  })
  if (fresh) return fresh.value

  const known = fromDisk(chat, (blocks) => extensible(chat, blocks))
  const built = toBlocks(chat, await extend(chat, known, pause))
  await save(chat, packBlocks(VERSION, built))
  const blocks: Blocks = (number) => built[number] as Uint32Array
  return use(asIndex(blocks, blocks(STATE)))
}

/** The index holds no text, so a passage is read from the log. */
export function readPassage(chat: StoredChat, places: Uint32Array, number: number): Passage | undefined {
  const at = number * PLACE_LENGTH
  const [callStart = 0, callEnd = 0, start = 0, end = 0, part = 0] = places.subarray(at, at + PLACE_LENGTH)
  const reader = new PassageReader()
  if (callEnd > 0) for (const line of readLines(logOf(chat), callStart, callEnd)) reader.read(line)
  const [line] = readLines(logOf(chat), start, end)
  return line && reader.read(line)[part]
}

const logOf = ({ folder }: StoredChat): string => join(folder, LOG_FILE)

const stampOf = ({ updatedAt }: StoredChat): number => updatedAt >>> 0

/** Tells a log that has grown from one that was edited or put back from a backup. */
const seamOf = (chat: StoredChat, end: number): number =>
  checksum(readBytes(logOf(chat), Math.max(0, end - SEAM_BYTES), end))

const asIndex = (blocks: Blocks, state: Uint32Array): ChatIndex => ({
  passages: state[2] ?? 0,
  bucket: blocks,
  places: () => blocks(PLACES),
})

function toBlocks(chat: StoredChat, { postings, places, end, resume }: Contents): Uint32Array[] {
  const state = [chat.size, stampOf(chat), places.length / PLACE_LENGTH, end, resume, seamOf(chat, end)]
  return [...toBuckets(postings), new Uint32Array(places), new Uint32Array(state)]
}

/** What is stored, if the log has only grown since. */
function extensible(chat: StoredChat, blocks: Blocks): Contents | undefined {
  const [, , , end = 0, resume = 0, seam] = blocks(STATE)
  if (chat.size <= end || seam !== seamOf(chat, end)) return undefined
  const buckets = Array.from({ length: BUCKETS }, (_, number) => blocks(number))
  return { postings: fromBuckets(buckets), places: Array.from(blocks(PLACES)), end, resume }
}

async function extend(chat: StoredChat, known: Contents | undefined, pause: Pause): Promise<Contents> {
  const contents: Contents = known ?? { postings: new Map(), places: [], end: 0, resume: 0 }
  const { postings, places } = contents
  // An analyzer remembers every word, so one is not kept from chat to chat.
  const [reader, analyze] = [new PassageReader(), await historyAnalyzer()]
  for (const line of readLines(logOf(chat), contents.resume, chat.size)) {
    const passages = reader.read(line)
    await pause()
    if (line.end <= contents.end) continue
    for (const [part, { text, call }] of passages.entries()) {
      addPassage(postings, places.length / PLACE_LENGTH, analyze(text))
      places.push(call?.start ?? 0, call?.end ?? 0, line.start, line.end, part)
    }
    contents.end = line.end
  }
  return { ...contents, resume: reader.waitingSince ?? contents.end }
}

/** Gives nothing if the file cannot be used, whatever the reason, since the log can stand in for it. */
function fromDisk<T>({ folder }: StoredChat, read: (blocks: Blocks) => T): T | undefined {
  let file: number | undefined
  try {
    file = openSync(join(folder, INDEX_FILE), 'r')
    return read(readBlocks(file, fstatSync(file).size, VERSION, STATE + 1))
  } catch {
    return undefined
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

async function save({ folder }: StoredChat, words: Uint32Array): Promise<void> {
  const draft = join(folder, `${INDEX_FILE}.${randomUUID()}`)
  try {
    await writeFile(draft, words, { mode: PRIVATE.file })
    await rename(draft, join(folder, INDEX_FILE))
  } catch {
    // The disk is full, the chat is gone, or Windows has the file open elsewhere. This search can do without.
    await rm(draft, { force: true })
  }
}
