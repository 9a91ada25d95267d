import { plural } from '../../core/text'
import type { Line, Noise } from './reader'

/** A line of output, or a note that stands for the lines from `number` to `last`. */
export type Row = Line & { last?: number }

const NOUNS: Record<Noise, string> = {
  pass: 'passing line',
  progress: 'progress line',
  library: 'library frame',
  similar: 'similar line',
}
/** A shorter run costs about as much as the note that would replace it. */
const SHORTEST_RUN = 3
/** Bounds what is held back. A block that is longer goes on as ordinary lines. */
const LONGEST_BLOCK = 100

/** Replaces each run of noise with a count. */
export class Folder {
  /** The latest line of noise, and those attached to it. */
  private latest: Line[] = []
  /** The start of the run, in case it proves too short to fold. */
  private opening: Line[] = []
  private counts = new Map<Noise, number>()
  private length = 0
  private last = 0

  constructor(private readonly emit: (row: Row) => void) {}

  add(line: Line): void {
    if (line.attached && this.latest.length > 0 && this.latest.length < LONGEST_BLOCK) this.latest.push(line)
    else if (line.noise && !line.attached) {
      this.absorb()
      this.latest = [line]
    } else {
      this.flush(this.endsTellingly())
      this.emit(line)
    }
  }

  /** The output's last line always stays: it shows how far a run got before it hung. */
  end(): void {
    this.flush(true)
  }

  /** The last step names the work that went wrong, and a traceback's last frame is where it was raised. */
  private endsTellingly(): boolean {
    const [line] = this.latest
    return line?.noise === 'library' ? line.text.includes('File "') : line?.noise !== 'pass'
  }

  private flush(keepsLatest: boolean): void {
    if (this.latest.length === 0) return
    if (!keepsLatest) this.absorb()
    const [first] = this.opening
    const rows = first && this.length >= SHORTEST_RUN ? [this.note(first.number)] : this.opening
    for (const row of [...rows, ...this.latest]) this.emit(row)
    Object.assign(this, { latest: [], opening: [], counts: new Map(), length: 0 })
  }

  private absorb(): void {
    const [line] = this.latest
    if (!line?.noise) return
    if (++this.length < SHORTEST_RUN) this.opening.push(...this.latest)
    this.counts.set(line.noise, (this.counts.get(line.noise) ?? 0) + 1)
    this.last = line.number + this.latest.length - 1
    this.latest = []
  }

  private note(number: number): Row {
    const counts = [...this.counts].map(([noise, count]) => plural(count, NOUNS[noise]))
    return { text: counts.join(', '), number, last: this.last }
  }
}
