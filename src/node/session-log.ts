/** One session on disk: a folder with an append-only log. docs/sessions.md describes it. */
import { randomUUID } from 'node:crypto'
import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { type Log, LogInUse, type OutputFile } from '../core/log'
import { messageOf, oneLine } from '../core/text'
import { type Entry, type Header, LOG_VERSION } from '../protocol/entries'
import { isEntry } from './entry-shapes'
import { tryLock } from './writer-lock'

export const LOG_FILE = 'log.jsonl'
export const CHILDREN_FOLDER = 'children'
/** Saves the history list from reading every log. It can always be rebuilt from the log. */
export const TITLE_FILE = 'title.txt'
/** What history search looks words up in. It too can always be rebuilt. */
export const INDEX_FILE = 'index.bin'

export const DAMAGED = 'A damaged line of this chat could not be read.'

/** Chats quote source code, so other users of the machine are kept out. */
export const PRIVATE = { folder: 0o700, file: 0o600 }

/** A line of a log, with the byte offsets of its start and of the next line's. */
export interface Line {
  record: Header | Entry
  start: number
  end: number
}

export function reduceTitle(title: string | undefined, entry: Entry): string | undefined {
  if (entry.type === 'title') return oneLine(entry.title, 200)
  if (title || entry.type !== 'queued' || /^\/[\w-]+$/.test(entry.prompt.text)) return title
  return oneLine(entry.prompt.text.slice(0, 1000), 80) || entry.prompt.attachments?.[0]?.label
}

export class SessionLog implements Log {
  private readonly path: string
  /** The bytes that have been read or written through this object. */
  private known = 0
  private title?: string
  private writer?: { file: number; unlock(): void }

  /** Nothing is stored until the first entry, so an empty chat leaves no trace. */
  constructor(
    readonly folder: string,
    readonly id: string,
    private readonly roots: readonly string[],
  ) {
    this.path = join(folder, LOG_FILE)
  }

  read(): Entry[] {
    return this.readFrom(0).entries
  }

  readNew(): Entry[] {
    const { entries, end } = this.readFrom(this.known)
    this.known = end
    this.title = entries.reduce(reduceTitle, this.title)
    return entries
  }

  claim(): void {
    if (this.known > 0 && !existsSync(this.path)) throw new Error('This chat has been deleted. Start a new one.')
    let unlock: (() => void) | undefined
    try {
      mkdirSync(this.folder, { recursive: true, mode: PRIVATE.folder })
      unlock = tryLock(this.folder)
      if (unlock) this.writer = { file: openSync(this.path, 'a', PRIVATE.file), unlock }
    } catch (error) {
      unlock?.()
      throw new Error(`The chat cannot be saved: ${messageOf(error)}. TILLER_HOME can name another folder for chats.`)
    }
    if (!unlock) throw new LogInUse()
  }

  release(): void {
    if (!this.writer) return
    closeSync(this.writer.file)
    this.writer.unlock()
    this.writer = undefined
  }

  append(entry: Entry): void {
    if (!this.writer) throw new Error('The log must be claimed before it is written.')
    const { file } = this.writer
    // Whatever lies beyond the last whole line is the torn remainder of a write that failed.
    if (fstatSync(file).size > this.known) ftruncateSync(file, this.known)
    const records = this.known === 0 ? [this.header(), entry] : [entry]
    const bytes = Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(''))
    appendFileSync(file, bytes)
    this.known += bytes.length

    const title = reduceTitle(this.title, entry)
    try {
      if (title && title !== this.title) writeFileSync(join(this.folder, TITLE_FILE), title, { mode: PRIVATE.file })
    } catch {
      // The entry is stored, and the title can be rebuilt from it.
    }
    this.title = title
  }

  createOutput(): OutputFile {
    const path = join(this.folder, `output-${randomUUID().slice(0, 8)}.txt`)
    return { path, write: (text) => appendFileSync(path, text, { mode: PRIVATE.file }) }
  }

  private header(): Header {
    return { type: 'session', version: LOG_VERSION, sessionId: this.id, createdAt: Date.now(), roots: [...this.roots] }
  }

  private readFrom(start: number): { entries: Entry[]; end: number } {
    const entries: Entry[] = []
    let end = start
    for (const line of readLines(this.path, start)) {
      if (line.record.type !== 'session') entries.push(line.record)
      end = line.end
    }
    return { entries, end }
  }
}

/** The whole lines of a log that lie between two byte offsets. Each is parsed only when it is asked for. */
export function* readLines(path: string, start: number, limit?: number): Generator<Line> {
  const bytes = readBytes(path, start, limit)
  for (let at = 0, end = lineEnd(bytes, 0); end >= 0; at = end + 1, end = lineEnd(bytes, at)) {
    const record = parseRecord(bytes.toString('utf8', at, end))
    if (record.type === 'session' && record.version > LOG_VERSION)
      throw new Error('This chat was saved by a newer version of Tiller. Update Tiller to open it.')
    yield { record, start: start + at, end: start + end + 1 }
  }
}

/** A power cut can leave zeros in place of the last lines. They count as one line, which is damaged. */
function lineEnd(bytes: Buffer, start: number): number {
  const feed = bytes.indexOf('\n', start)
  const zero = bytes.subarray(start, feed < 0 ? undefined : feed).lastIndexOf(0)
  return zero < 0 ? feed : start + zero
}

export function readBytes(path: string, start: number, limit?: number): Buffer {
  if (!existsSync(path)) return Buffer.alloc(0)
  const file = openSync(path, 'r')
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, (limit ?? fstatSync(file).size) - start))
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start))
  } finally {
    closeSync(file)
  }
}

/** A damaged line costs only itself. */
function parseRecord(line: string): Header | Entry {
  try {
    const record = JSON.parse(line.trim())
    if (record.type === 'session' || isEntry(record)) return record
  } catch {
    // Reported below, like any other line that is not an entry.
  }
  return { type: 'notice', level: 'warning', text: DAMAGED }
}
