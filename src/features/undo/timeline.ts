/** The questions that undo asks of a chat's log. A timeline is made for one of them, and not kept. */
import type { Entry, FileChange, RewindEntry } from '../../protocol/entries'
import { activeEntries, isPoint } from '../../protocol/rewind'
import { stepVerb } from '../../protocol/steps'
import type { Author } from './marks'
import { follow, keepMark, startTrail, type Trail } from './trail'
import type { Versions } from './versions'

/** One thing that happened to one file. */
export type Happening =
  | { kind: 'change'; by: Author; change: FileChange; duringCommand?: boolean; ranGit?: boolean }
  | (Extract<Entry, { type: 'kept' }> & { kind: 'kept' })

/** What a sub-agent changes is the agent's doing. */
export function unnested(entry: Entry): Entry {
  const inner = entry.type === 'child' ? unnested(entry.entry) : entry
  return inner.type === 'changed' ? inner : entry
}

export class Timeline {
  private readonly entries: Entry[]

  constructor(history: Entry[]) {
    this.entries = history.map(unnested)
  }

  /** The message that began the last turn of the conversation. */
  lastTurn(): string | undefined {
    const active = activeEntries(this.entries)
    const last = active.findLastIndex(({ type }) => type === 'user')
    const previousEnd = active.slice(0, last).findLastIndex(({ type }) => type === 'turn_end')
    const first = active.slice(previousEnd + 1).find(({ type }) => type === 'user')
    return first?.type === 'user' ? first.id : undefined
  }

  /** Names a message, or a step, that is part of the conversation. */
  messageText(id: string): string | undefined {
    const point = activeEntries(this.entries).find((entry) => isPoint(entry, id))
    if (point?.type === 'user') return point.text.slice(0, 200)
    const [call] = point?.type === 'assistant' ? point.calls : []
    return call && `${stepVerb(call.label, 'ok')} ${call.label.subject}`
  }

  hasMessageAfter({ id }: RewindEntry): boolean {
    const rewind = this.entries.findIndex((entry) => entry.type === 'rewind' && entry.id === id)
    return this.entries.findLastIndex(({ type }) => type === 'user') > rewind
  }

  /** What has happened to each file since a message. Without one: since its changes were last kept. */
  happenings(messageId?: string): Map<string, Happening[]> {
    const files = new Map<string, Happening[]>()
    const entries = this.since(messageId)
    const redone = new Set(entries.flatMap((entry) => (entry.type === 'redo' ? entry.id : [])))
    const keptAt = new Map<string | undefined, number>()
    for (const [index, entry] of entries.entries()) {
      if (entry.type === 'changed') addHappenings(files, entry)
      else if (entry.type === 'rewind' && !redone.has(entry.id)) {
        const from = entries.findIndex((earlier) => isPoint(earlier, entry.to))
        addHappenings(files, entry, (path) => from > Math.max(keptAt.get(path) ?? -1, keptAt.get(undefined) ?? -1))
      } else if (entry.type === 'kept' && messageId === undefined) {
        keptAt.set(entry.path, index)
        addHappenings(files, entry)
      }
    }
    return files
  }

  uncovered(messageId?: string): string[] {
    return [...new Set(this.since(messageId).flatMap((entry) => (entry.type === 'changed' && entry.uncovered) || []))]
  }

  private since(messageId: string | undefined): Entry[] {
    return this.entries.slice(
      Math.max(
        0,
        this.entries.findIndex((entry) => isPoint(entry, messageId)),
      ),
    )
  }
}

/** A rewind that `isWithin` what is listed of a file cancels that exactly, like one more change of the agent's. */
export function addHappenings(
  files: Map<string, Happening[]>,
  entry: Entry,
  isWithin?: (path: string) => boolean,
): void {
  if (entry.type === 'changed') {
    for (const change of entry.files) {
      const happenings = files.get(change.path) ?? []
      happenings.push({
        kind: 'change',
        by: 'agent',
        change,
        duringCommand: entry.by === 'command',
        ranGit: entry.ranGit,
      })
      files.set(change.path, happenings)
    }
  } else if (entry.type === 'rewind') {
    for (const change of entry.files)
      files.get(change.path)?.push({ kind: 'change', by: isWithin?.(change.path) ? 'agent' : 'undo', change })
  } else if (entry.type === 'kept') {
    if (entry.path === undefined) files.clear()
    else if (entry.hunk) files.get(entry.path)?.push({ ...entry, kind: 'kept' })
    else files.delete(entry.path)
  }
}

/** Whatever differs between one recorded state and the next was done by the user. */
export function replay(versions: Versions, happenings: Happening[], from?: Trail): Trail {
  let trail = from
  for (const happening of happenings) {
    const before = versions.load(happening.kind === 'kept' ? happening.hunk?.version : happening.change.before)
    trail = trail ? follow(trail, before, 'user') : startTrail(before)
    if (happening.kind === 'kept') trail = keepMark(trail, happening.hunk?.start ?? 0)
    else trail = follow(trail, versions.load(happening.change.after), happening.by, happening.change.hunks)
  }
  return trail ?? startTrail(undefined)
}
