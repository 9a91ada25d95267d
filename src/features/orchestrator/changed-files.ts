import { relative } from 'node:path'
import { slashed } from '../../core/paths'
import { realPath } from '../../node/real-path'
import type { Child, Entry } from '../../protocol/entries'

/** What a child has changed since its last merge, folded from its own log so that no crash can lose it. */
export class ChangedFiles {
  /** The hash that each had before. */
  private readonly originals = new Map<string, string | undefined>()
  private readonly root: string

  constructor({ root = '', settledAt }: Child, entries: Entry[]) {
    this.root = realPath(root)
    for (const entry of entries.slice(settledAt)) this.apply(entry)
  }

  get names(): string[] {
    return [...this.originals.keys()].sort()
  }

  apply(entry: Entry): void {
    if (entry.type === 'child') this.apply(entry.entry)
    if (entry.type !== 'changed' && entry.type !== 'rewind') return
    for (const { path, before, after } of entry.files) {
      const name = slashed(relative(this.root, path))
      if (!this.originals.has(name)) this.originals.set(name, before?.hash)
      else if (this.originals.get(name) === after?.hash) this.originals.delete(name)
    }
  }
}
