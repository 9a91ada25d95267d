import { countLineFeeds } from '../../core/text'
import { Excerpt, MODEL_BYTES } from './excerpt'
import { Folder, type Row } from './fold'
import { mayHaveTrouble } from './marks'
import type { Purpose } from './purpose'
import { Reader } from './reader'

/** Output up to this size is left alone. */
const SHORT_BYTES = 1500
/** Folding must save this many characters to pay for naming the file, and for the chance that the model reads it. */
const LEAST_SAVING = 400
/** After so many characters, a piece of the output is skipped if none of its lines could be shown. */
const ALWAYS_READ = 4_000_000
const PIECE = 8000
/** The lines that lead up to trouble are read with it. */
const LOOK_AHEAD = 1000
/** The end is always read, so this much waits until more has come. */
const HELD = 2 * MODEL_BYTES + PIECE

/** Boils plain text down as it streams past. Whether it was a report may be clear only at its end. */
export class Digest {
  private readonly reader: Reader
  private readonly unfolded = new Excerpt()
  private readonly folded = new Excerpt()
  private readonly folder = new Folder((row) => this.folded.add(row))
  private held = ''
  private partial = ''

  constructor(private readonly purpose: Purpose) {
    this.reader = new Reader(purpose === 'build')
  }

  add(text: string): void {
    if (this.unfolded.length < ALWAYS_READ || this.folded.hasRoomFor()) this.read(text)
    else this.held += text
    while (this.held.length > HELD) {
      const end = this.held.slice(0, PIECE).lastIndexOf('\n') + 1
      const piece = this.held.slice(0, end || this.held.indexOf('\n') + 1 || undefined)
      if (end > 0 && !this.isWorthReading(end)) this.skip(piece)
      else this.read(piece)
      this.held = this.held.slice(piece.length)
    }
  }

  /** Gives nothing if it has no better idea than the text as it stands, or both its ends. */
  finish(size: number, bytes: number, save: () => string): string | undefined {
    this.read(this.held)
    if (this.partial) this.endLine()
    this.folder.end()
    const { purpose, folded, unfolded } = this
    const isReport = purpose === 'unknown' ? this.reader.isReport : purpose === 'check' || purpose === 'build'
    const folds = isReport && size > SHORT_BYTES && unfolded.length - folded.length >= LEAST_SAVING
    if (!folds && (size <= bytes || !unfolded.hasProblems)) return undefined
    const pointer = `[The whole output is in ${save()}]`
    const rows = (folds ? folded : unfolded).within(bytes - Buffer.byteLength(pointer) - 1)
    return `${rows.map(show).join('\n').trimEnd()}\n${pointer}`
  }

  /** Whether any line that is held, up to `end`, could be shown. Searching is several times quicker than reading. */
  private isWorthReading(end: number): boolean {
    const { folded, partial, reader } = this
    if (partial || (reader.following && folded.hasRoomFor(reader.following))) return true
    return mayHaveTrouble(this.held.slice(0, end + LOOK_AHEAD), folded.hasRoomFor('warning'))
  }

  private skip(lines: string): void {
    this.folder.end()
    this.reader.skip(countLineFeeds(lines))
  }

  private read(text: string): void {
    let at = 0
    for (let end = text.indexOf('\n'); end >= 0; at = end + 1, end = text.indexOf('\n', at)) {
      this.extend(text.slice(at, end))
      this.endLine()
    }
    this.extend(text.slice(at))
  }

  /** Of a line that is too long ever to be shown whole, only the ends are needed. */
  private extend(text: string): void {
    const line = this.partial + text
    this.partial = line.length > 2 * MODEL_BYTES ? line.slice(0, MODEL_BYTES) + line.slice(-MODEL_BYTES) : line
  }

  private endLine(): void {
    const line = this.reader.read(this.partial)
    this.partial = ''
    this.unfolded.add(line)
    this.folder.add(line)
  }
}

const show = ({ text, last }: Row): string => (last ? `[${text}]` : text)
