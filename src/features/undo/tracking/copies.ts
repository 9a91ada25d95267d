import { randomUUID } from 'node:crypto'
import { appendFileSync, closeSync, fstatSync, openSync, readSync, rmSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { type FileState, readState } from '../file-state'

export const MAX_COPY_BYTES = 20_000_000
const MAX_TOTAL_BYTES = 500_000_000

/** Changes whenever the file does. */
export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}:${stats.ino}:${stats.mode}` : ''

export interface Copy {
  offset: number
  size: number
  mode: number
}

/** Copies of files in case a command changes them. They share one nameless file, which no crash can leave behind. */
export class Copies {
  private file?: number
  private size = 0

  constructor(private readonly folder: string) {}

  /** Gives nothing if the file is over the budget or cannot be read. */
  add(path: string, stats: Stats): Copy | undefined {
    if (stats.size > MAX_COPY_BYTES || this.size + stats.size > MAX_TOTAL_BYTES) return undefined
    let state: FileState
    try {
      state = readState(path, stats)
    } catch {
      return undefined
    }
    this.file ??= this.open()
    try {
      appendFileSync(this.file, state.bytes)
    } finally {
      // A full disk may have taken a part, and later copies lie after that.
      this.size = fstatSync(this.file).size
    }
    return { offset: this.size - state.bytes.length, size: state.bytes.length, mode: state.mode }
  }

  load({ offset, size, mode }: Copy): FileState {
    const bytes = Buffer.alloc(size)
    if (this.file !== undefined && size > 0) readSync(this.file, bytes, 0, size, offset)
    return { bytes, mode }
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file)
    this.file = undefined
  }

  private open(): number {
    const path = join(this.folder, `copies-${randomUUID()}`)
    const file = openSync(path, 'w+', 0o600)
    rmSync(path)
    return file
  }
}
