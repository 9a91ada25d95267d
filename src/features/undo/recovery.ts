/** A change is announced before it is made, so that one which a crash kept out of the log can still be undone. */
import { existsSync } from 'node:fs'
import { isInside } from '../../core/paths'
import { messageOf } from '../../core/text'
import type { Thread } from '../../core/thread'
import { realPath } from '../../node/real-path'
import { removeParts } from '../../node/write-whole'
import type { ChangingEntry, Entry, FileChange, Version } from '../../protocol/entries'
import { readState, statFile } from './file-state'
import type { Attributed } from './tracking/attribution'
import { hashOf, type Versions } from './versions'

/** Every command that names files to write pays for their copies, so only a few small ones are made. */
const MAX_ANNOUNCED = { files: 50, bytes: 1_000_000 }
/** Nothing says when the command died. What changed later than this after its start may be the user's work. */
const COMMAND_MS = 3000

export class Recovery {
  private pending?: ChangingEntry

  constructor(private readonly versions: Versions) {}

  apply(entry: Entry): void {
    if (entry.type === 'child') this.apply(entry.entry)
    else if (entry.type === 'changing') this.pending = entry
    else if (['changed', 'result', 'turn_end'].includes(entry.type)) this.pending = undefined
  }

  announceEdit({ path, before, after }: Attributed['changes'][number], { emit }: Thread): void {
    const files = [{ path, before: this.versions.save(before), after: this.versions.save(after) }]
    emit({ type: 'changing', by: 'edit', at: Date.now(), files })
  }

  /** All or none: with only the far end of a move, undo would delete the one copy. */
  announceCommand(written: string[], { workspace, emit }: Thread): void {
    const paths = written.filter((path) => !path.startsWith('/dev/'))
    const roots = workspace.roots.map(realPath)
    const isCovered = (path: string): boolean => roots.some((root) => isInside(root, path)) && isSmallOrAbsent(path)
    if (paths.length === 0 || paths.length > MAX_ANNOUNCED.files || !paths.every(isCovered)) return
    const files = paths.map((path) => ({ path, before: this.copy(path) }))
    emit({ type: 'changing', by: 'command', at: Date.now(), files })
  }

  recover({ emit, conversation }: Thread): void {
    const warn = (text: string): void => emit({ type: 'notice', level: 'warning', text })
    try {
      const { by = 'edit', at = 0, files: announced = [] } = this.pending ?? {}
      const found = announced.map((change) => (by === 'edit' ? ifWritten(change) : this.since(change, at)))
      const files = found.filter((change) => typeof change === 'object')
      const uncovered = found.filter((change) => typeof change === 'string')
      if (files.length + uncovered.length > 0) emit({ type: 'changed', by, files, uncovered })
    } catch (error) {
      warn(`The last change cannot be undone: ${messageOf(error)}`)
    }
    if ([...conversation.unanswered.values()].some(({ label }) => label.action === 'run'))
      warn('A command was cut short. Undo may miss some of what it changed.')
  }

  /** What the command did to the file, if anything. Gives only the path where that cannot be told. */
  private since({ path, before }: FileChange, start: number): FileChange | string | undefined {
    if (!isSmallOrAbsent(path)) return path
    const after = this.copy(path)
    if (after?.hash === before?.hash && after?.mode === before?.mode) return undefined
    return (statFile(path)?.ctimeMs ?? 0) > start + COMMAND_MS ? path : { path, before, after }
  }

  private copy(path: string): Version | undefined {
    const stats = statFile(path)
    return this.versions.save(stats && readState(path, stats))
  }
}

function isSmallOrAbsent(path: string): boolean {
  const stats = statFile(path)
  return stats ? stats.size <= MAX_ANNOUNCED.bytes : !existsSync(path)
}

function ifWritten(change: FileChange): FileChange | undefined {
  const { path, after } = change
  removeParts(path)
  const stats = statFile(path)
  if (!stats || hashOf(readState(path, stats).bytes) !== after?.hash) return undefined
  return { ...change, after: { ...after, mode: stats.mode } }
}
