/**
 * The agent's changes that have not been kept. However long the chat, it holds one trail for each file: what happened
 * before anyone asked is read from the log, and what happens later is let go once it is part of a trail.
 */
import type { Entry } from '../../protocol/entries'
import { addHappenings, type Happening, replay, type Timeline } from './timeline'
import type { Trail } from './trail'
import type { Versions } from './versions'

export class Unreviewed {
  readonly paths = new Set<string>()
  private readonly trails = new Map<string, Trail>()
  /** What has happened to each file since its trail ends. Absent until a trail is wanted. */
  private news?: Map<string, Happening[]>

  constructor(
    private readonly versions: Versions,
    private readonly timeline: () => Timeline,
  ) {}

  apply(entry: Entry): void {
    if (entry.type === 'changed') for (const { path } of entry.files) this.paths.add(path)
    if (entry.type === 'kept' && !entry.hunk)
      for (const known of [this.paths, this.trails]) entry.path === undefined ? known.clear() : known.delete(entry.path)
    // What these mean for a file depends on what came long before.
    if (entry.type === 'redo' || (entry.type === 'rewind' && entry.to !== undefined)) {
      this.news = undefined
      this.trails.clear()
    }
    if (this.news) addHappenings(this.news, entry)
  }

  /** Throws if a copy that it needs is gone. */
  trailOf(path: string): Trail {
    this.news ??= this.timeline().happenings()
    const trail = replay(this.versions, this.news.get(path) ?? [], this.trails.get(path))
    if (this.news.has(path)) {
      this.trails.set(path, trail)
      this.news.set(path, [])
    }
    return trail
  }
}
