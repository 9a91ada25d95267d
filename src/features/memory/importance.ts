/** Which entries a chat starts with. */
import { plural } from '../../core/text'
import { KINDS, kindOf, type Memory, type Placed, sectionOf } from './document'
import type { Scope } from './store'

export type Scoped = Placed & { scope: Scope }

const INTRODUCTION = 'Saved in earlier chats. It may be out of date, and what the user says now comes first.'
/** Of the budget. However much a project has, it cannot push the user's preferences out. */
const GLOBAL_SHARE = 0.3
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

export const inOrderOfImportance = <T extends Placed>(entries: T[]): T[] => entries.toSorted(byImportance)

/** Those that fit, in order. One that is too long does not keep out those after it. */
export function fitting<T>(entries: T[], bytes: number, shown: (entry: T, chosen: T[]) => string): T[] {
  const chosen: T[] = []
  let room = bytes
  for (const entry of entries) {
    const size = Buffer.byteLength(shown(entry, chosen))
    if (size > room) continue
    chosen.push(entry)
    room -= size
  }
  return chosen
}

const title = (entry: Scoped): string => `${[TITLES[entry.scope], sectionOf(entry)].filter(Boolean).join(', ')}:\n`
const line = ({ text }: Scoped): string => `- ${text}\n`
const cost = (entry: Scoped, chosen: Scoped[]): string =>
  (chosen.some(({ headings }) => headings === entry.headings) ? '' : title(entry)) + line(entry)

/** A section of the system prompt. Dates and sources are left to a search. */
export function memoryPrompt(entries: Scoped[], bytes: number): string | undefined {
  if (entries.length === 0) return undefined
  const ordered = inOrderOfImportance(entries)
  const global = ordered.filter(({ scope }) => scope === 'global')
  const reserved = fitting(global, bytes * GLOBAL_SHARE, cost)
  const chosen = inOrderOfImportance(fitting([...new Set([...reserved, ...ordered])], bytes, cost))
  const sections = new Map<string, string>()
  for (const entry of chosen) sections.set(title(entry), (sections.get(title(entry)) ?? title(entry)) + line(entry))
  const left = entries.length - chosen.length
  const rest = left > 0 ? `Search memory for the ${plural(left, 'other entry', 'other entries')}.\n` : ''
  return `<memory>\n${INTRODUCTION}\n${[...sections.values()].join('')}${rest}</memory>`
}
