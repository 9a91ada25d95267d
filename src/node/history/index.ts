/** Searches a project's stored chats, and reads around a hit. docs/history.md describes it. */
import { ends } from '../../core/search/terms'
import { plural } from '../../core/text'
import type { SessionStore, SessionSummary, StoredChat } from '../session-store'
import { readPassage, withIndex } from './chat-index'
import { type Pause, pacing } from './pacing'
import type { Passage } from './passages'
import { historyAnalyzer } from './postings'
import { type Candidate, type Ranking, rank } from './rank'
import { type Query, snippetOf } from './snippet'

export type { Passage }

export interface Hit extends SessionSummary {
  /** Of the passage in its chat, from 1. It stays the same as the chat grows. */
  number: number
  heading: string
  snippet: string
}

interface SearchOptions extends Pick<Ranking, 'onProgress'> {
  limit: number
  /** Keeps one chat from filling the list. */
  perChat?: number
  /** The id of the only chat to search. */
  chat?: string
  allows?(passage: Passage): Promise<boolean>
  signal?: AbortSignal
}

export interface Excerpt extends SessionSummary {
  passages: (Passage & { number: number })[]
  total: number
}

const MOST_TERMS = 12
const LONGEST_PHRASE = 300
/** The index knows nothing of word order, so this many candidates at a time are read and checked for the phrase. */
const BATCH = 40

export async function searchHistory(store: SessionStore, text: string, options: SearchOptions): Promise<Hit[]> {
  const { limit, chat: only, perChat = only ? limit : 3, allows, signal, onProgress } = options
  const chats = only ? [locate(store, only)] : undefined
  const query = await parseQuery(text)
  if (query.terms.length === 0) return []
  const pause = pacing(signal)
  const each = perChat + (only ? BATCH : 5)
  const candidates = await rank(chats ?? store.stored(), query.terms, { each, pause, onProgress })

  const hits: Hit[] = []
  for await (const { chat, number, passage } of phrasesFirst(candidates, query, pause)) {
    const { id, updatedAt } = chat
    if (hits.filter((hit) => hit.id === id).length >= perChat || (allows && !(await allows(passage)))) continue
    const snippet = snippetOf(passage.text, query)
    if (snippet)
      hits.push({ id, title: store.title(id), updatedAt, number: number + 1, heading: passage.heading, snippet })
    if (hits.length >= limit) break
  }
  return hits
}

/** A passage, with up to `reach` others on each side. */
export async function readAround(store: SessionStore, id: string, number: number, reach: number): Promise<Excerpt> {
  const chat = locate(store, id)
  const [total, places] = await withIndex(chat, pacing(), (index) => [index.passages, index.places()] as const)
  if (number < 1 || number > total)
    throw new Error(`There is no #${number}: that chat has ${plural(total, 'passage')}.`)
  const passages: Excerpt['passages'] = []
  for (let at = Math.max(1, number - reach); at <= Math.min(total, number + reach); at++) {
    const passage = readPassage(chat, places, at - 1)
    if (passage) passages.push({ ...passage, number: at })
  }
  return { id, title: store.title(id), updatedAt: chat.updatedAt, passages, total }
}

function locate(store: SessionStore, id: string): StoredChat {
  const chat = store.locate(id)
  if (!chat) throw new Error(`There is no chat "${id}" in this project.`)
  return chat
}

async function parseQuery(text: string): Promise<Query> {
  const analyze = await historyAnalyzer()
  // Of a long query, the longer terms are the likelier to be rare.
  const terms = [...new Set(analyze(ends(text)))].sort((a, b) => b.length - a.length).slice(0, MOST_TERMS)
  const typed = text
    .trim()
    .slice(0, LONGEST_PHRASE)
    .replace(/^"(.*)"$/s, '$1')
  return { terms, analyze, phrase: new RegExp(typed.replace(/[^\w\s]/g, '\\$&').replace(/\s+/g, '\\s+'), 'i') }
}

async function* phrasesFirst(
  candidates: Candidate[],
  { phrase }: Query,
  pause: Pause,
): AsyncGenerator<Candidate & { passage: Passage }> {
  for (let start = 0; start < candidates.length; start += BATCH) {
    const others = []
    for (const candidate of candidates.slice(start, start + BATCH)) {
      await pause()
      const { chat, number } = candidate
      const passage = readPassage(chat, await withIndex(chat, pause, (index) => index.places()), number)
      if (passage && phrase.test(passage.text)) yield { ...candidate, passage }
      else if (passage) others.push({ ...candidate, passage })
    }
    yield* others
  }
}
