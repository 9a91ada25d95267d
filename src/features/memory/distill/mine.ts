/** Finds the sequences of steps that recur across chats. */
import { hash } from 'node:crypto'
import type { Work } from '../../../core/shell/pacing'
import type { Chat, Deed } from './chats'

export const MIN_CHATS = 2
/** A longer routine is known by its start. */
const MAX_LENGTH = 30
const EVERYDAY_WORTH = 0.25

/** One time that a routine was done: the chat's steps from `start` up to `end`. */
export interface Occurrence {
  chat: Chat
  start: number
  end: number
}

export interface Routine {
  /** Follows from `telling` alone, so it stays the same as chats come and go. */
  id: string
  keys: string[]
  /** The keys that make it more than everyday work, each once. */
  telling: string[]
  /** One for each family of chats, the most recent first. */
  occurrences: Occurrence[]
  score: number
}

/** A step that takes part in matching, linked to those around it in its chat. */
interface Link {
  chat: Chat
  index: number
  step: Deed
  previous?: Link
  next?: Link
}

interface Match {
  first: Link
  last: Link
}

/** Every maximal sequence, which is one that cannot grow at either end without losing a match. The best first. */
export function* mine(chats: Chat[]): Work<Routine[]> {
  const starts = new Map<string, Match[]>()
  for (const chat of chats) {
    for (const link of linksOf(chat)) addTo(starts, link.step.key, { first: link, last: link })
    yield
  }
  const routines: Routine[] = []
  const open = [...starts.values()].map((matches) => ({ matches, steps: [] as Deed[] }))
  for (let group = open.pop(); group; group = open.pop()) {
    const { matches } = group
    const [{ first, last }] = matches as [Match]
    const before = first.previous?.step.key
    // What always follows the same step is found as part of the sequence that starts there.
    if (before && matches.every((match) => match.first.previous?.step.key === before)) continue
    const occurrences = onePerFamily(matches)
    if (occurrences.length < MIN_CHATS) continue

    const steps = [...group.steps, last.step]
    const longer = new Map<string, Match[]>()
    if (steps.length < MAX_LENGTH)
      for (const { first, last } of matches)
        if (last.next) addTo(longer, last.next.step.key, { first, last: last.next })
    for (const each of longer.values()) open.push({ matches: each, steps })
    const isMaximal = [...longer.values()].every(({ length }) => length < matches.length)
    if (isMaximal && steps.length > 1 && steps.some(({ kind }) => kind === 'telling'))
      routines.push(toRoutine(steps, occurrences))
    yield
  }
  return routines.sort((a, b) => b.score - a.score || a.keys.length - b.keys.length)
}

/** The first few, without those that are mostly made of the steps of an earlier one. */
export function* withoutVariants(routines: Routine[], limit: number): Work<Routine[]> {
  const kept: Routine[] = []
  for (const routine of routines) {
    if (kept.length === limit) break
    const shared = ({ telling }: Routine): number => routine.telling.filter((key) => telling.includes(key)).length
    if (kept.every((other) => shared(other) <= routine.telling.length / 2)) kept.push(routine)
    yield
  }
  return kept
}

function linksOf(chat: Chat): Link[] {
  const links: Link[] = []
  for (const [index, step] of chat.steps.entries()) {
    const previous = links.at(-1)
    if (step.kind === 'filler' || step.key === previous?.step.key) continue
    const link: Link = { chat, index, step, previous, next: undefined }
    if (previous) previous.next = link
    links.push(link)
  }
  return links
}

function addTo(groups: Map<string, Match[]>, key: string, match: Match): void {
  if (!groups.get(key)?.push(match)) groups.set(key, [match])
}

/** A fork has its source's steps, and what it does next is another go at the same task. Neither is a repeat. */
function onePerFamily(matches: Match[]): Occurrence[] {
  const found = new Map<string, Occurrence>()
  for (const { first, last } of matches)
    if (!found.has(first.chat.family))
      found.set(first.chat.family, { chat: first.chat, start: first.index, end: last.index + 1 })
  return [...found.values()]
}

function toRoutine(steps: Deed[], occurrences: Occurrence[]): Routine {
  const keys = steps.map(({ key }) => key)
  const telling = [...new Set(steps.filter(({ kind }) => kind === 'telling').map(({ key }) => key))].sort()
  const worth = telling.length + (new Set(keys).size - telling.length) * EVERYDAY_WORTH
  const id = hash('sha256', telling.join('\n')).slice(0, 8)
  // The logarithm keeps a fragment that is common from outranking the whole routine.
  return { id, keys, telling, occurrences, score: worth * Math.log2(occurrences.length + 1) }
}
