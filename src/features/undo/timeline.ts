/** The entries that matter to undo, and the questions that it asks of them. */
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

const KINDS = new Set<Entry['type']>(['user', 'turn_end', 'changed', 'kept', 'rewind', 'redo'])

export class Timeline {
  private readonly entries: Entry[] = []
  private readonly standing = new Map<string, RewindEntry>()

  /** Says whether the entry mattered. */
  add(entry: Entry): boolean {
    if (entry.type === 'child') return ['child', 'changed'].includes(entry.entry.type) && this.add(entry.entry)
    if (entry.type === 'assistant' && entry.calls.length > 0) {
      // Only as a place to go back to.
      this.entries.push({
        type: 'assistant',
        model: '',
        text: '',
        calls: entry.calls.map((call) => ({ ...call, arguments: '' })),
      })
    }
    if (!KINDS.has(entry.type)) return false
    this.entries.push(entry.type === 'user' ? { type: 'user', id: entry.id, text: entry.text.slice(0, 200) } : entry)
    if (entry.type === 'rewind') this.standing.set(entry.id, entry)
    if (entry.type === 'redo') this.standing.delete(entry.id)
    return true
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
    if (point?.type === 'user') return point.text
    const [call] = point?.type === 'assistant' ? point.calls : []
    return call && `${stepVerb(call.label, 'ok')} ${call.label.subject}`
  }

  /** The rewinds that have not been redone, oldest first. */
  rewinds(): RewindEntry[] {
    return [...this.standing.values()]
  }

  hasMessageAfter(rewind: RewindEntry): boolean {
    return this.entries.findLastIndex(({ type }) => type === 'user') > this.entries.indexOf(rewind)
  }

  /** What has happened to each file since a message. Without one: since its changes were last kept. */
  happenings(messageId?: string): Map<string, Happening[]> {
    const files = new Map<string, Happening[]>()
    const add = (path: string, happening: Happening): unknown =>
      files.get(path)?.push(happening) ?? files.set(path, [happening])
    const entries = this.since(messageId)
    const keptAt = new Map<string | undefined, number>()
    for (const [index, entry] of entries.entries()) {
      if (entry.type === 'changed') {
        const duringCommand = entry.by === 'command'
        for (const change of entry.files)
          add(change.path, { kind: 'change', by: 'agent', change, duringCommand, ranGit: entry.ranGit })
      } else if (entry.type === 'rewind' && this.standing.has(entry.id)) {
        const from = entries.findIndex((earlier) => isPoint(earlier, entry.to))
        for (const change of entry.files.filter(({ path }) => files.has(path))) {
          // A rewind of nothing but what is listed here cancels it exactly, like one more change of the agent's.
          const isWithin = from > Math.max(keptAt.get(change.path) ?? -1, keptAt.get(undefined) ?? -1)
          add(change.path, { kind: 'change', by: isWithin ? 'agent' : 'undo', change })
        }
      } else if (entry.type === 'kept' && messageId === undefined) {
        keptAt.set(entry.path, index)
        if (entry.path === undefined) files.clear()
        else if (!entry.hunk) files.delete(entry.path)
        else if (files.has(entry.path)) add(entry.path, { ...entry, kind: 'kept' })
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
