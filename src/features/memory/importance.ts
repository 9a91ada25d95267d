/** Which entries a chat starts with. */
import { plural } from '../../core/text'
import { KINDS, kindOf, type Memory, type Placed } from './document'
import type { Scope } from './store'

export type Scoped = Placed & { scope: Scope }

const INTRODUCTION = 'Saved in earlier chats. It may be out of date, and what the user says now comes first.'
const TITLES: Record<Scope, string> = { project: 'Project memory', global: 'Global memory' }

/** Rules, then what the user took the trouble to write by hand, then the other kinds. */
function rank(memory: Memory): number {
  const kind = kindOf(memory)
  return kind === 'rule' ? 0 : memory.source ? 2 + KINDS.indexOf(kind ?? 'fact') : 1
}

/** Among equals the latest comes first, but lines that were written by hand keep their order. */
function byImportance(a: Placed, b: Placed): number {
  const date = ({ source }: Memory): string => source?.date ?? 'by hand'
  return rank(a) - rank(b) || date(b).localeCompare(date(a)) || (a.source ? b.start - a.start : a.start - b.start)
}

/** The most important entries that fit, in that order. One that is too long does not keep out those after it. */
export function mostImportant<T extends Placed>(entries: T[], bytes: number, shown: (entry: T) => string): T[] {
  const chosen: T[] = []
  let room = bytes
  for (const entry of entries.toSorted(byImportance)) {
    const size = Buffer.byteLength(shown(entry))
    if (size > room) continue
    chosen.push(entry)
    room -= size
  }
  return chosen
}

/** A section of the system prompt. Dates and sources are left to a search. */
export function memoryPrompt(entries: Scoped[], bytes: number): string | undefined {
  if (entries.length === 0) return undefined
  const title = ({ scope, heading }: Scoped): string => `${TITLES[scope]}${heading && `, ${heading}`}:\n`
  const line = ({ text }: Scoped): string => `- ${text}\n`
  const chosen = mostImportant(entries, bytes, line)
  const sections = new Map<string, string>()
  for (const entry of chosen) sections.set(title(entry), (sections.get(title(entry)) ?? title(entry)) + line(entry))
  const left = entries.length - chosen.length
  const rest = left > 0 ? `Search memory for the ${plural(left, 'other entry', 'other entries')}.\n` : ''
  return `<memory>\n${INTRODUCTION}\n${[...sections.values()].join('')}${rest}</memory>`
}
