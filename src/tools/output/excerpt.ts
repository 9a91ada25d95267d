import { head, tail } from '../../core/text'
import type { Row } from './fold'
import { RANKS, type Rank } from './reader'

/** The most that the model is told of one command. */
export const MODEL_BYTES = 24_000
/** When there is not room for everything, no line gets more than this, unless there are only a few. */
const LINE_BYTES = 1200
/** Room for the note about one gap. */
const GAP_BYTES = 40
/** Lines before a failure that come with it, since some runners give the message first and the verdict after. */
const LEAD_IN = 3

const sizeOf = ({ text }: Row): number => Buffer.byteLength(text) + 3
const lastOf = (row: Row): number => row.last ?? row.number

/** The first rows that it is offered, up to the most that could be shown. */
class Shelf {
  readonly rows: Row[] = []
  private size = 0

  get isFull(): boolean {
    return this.size > MODEL_BYTES
  }

  add(row: Row): void {
    if (this.isFull) return
    this.size += Math.min(row.text.length + 1, LINE_BYTES)
    // A copy, since a slice keeps alive the whole chunk that it came in.
    this.rows.push({ ...row, text: Buffer.from(row.text).toString() })
  }
}

/** Holds, in bounded memory, the rows that could be worth showing: both ends, and the first of each rank. */
export class Excerpt {
  /** In characters, of all the rows that were added. */
  length = 0
  private readonly start = new Shelf()
  private readonly ranked = new Map<Rank, Shelf>()
  /** The end is in two halves, of which the older is dropped whole. */
  private older: Row[] = []
  private newer: Row[] = []
  private newerLength = 0

  get hasProblems(): boolean {
    return this.ranked.size > 0
  }

  /** Whether one more row of this rank, or of none, could be shown anywhere but at the end. */
  hasRoomFor(rank?: Rank): boolean {
    return !(rank ? this.ranked.get(rank) : this.start)?.isFull
  }

  add(row: Row): void {
    this.length += row.text.length + 1
    this.start.add(row)
    if (row.rank === 'failure') {
      const before = [...this.older.slice(-LEAD_IN), ...this.newer.slice(-LEAD_IN)].slice(-LEAD_IN)
      for (const earlier of before) if (!earlier.rank || earlier.rank === 'warning') this.shelf('context').add(earlier)
    }
    if (row.rank) this.shelf(row.rank).add(row)
    if (this.newerLength > MODEL_BYTES) Object.assign(this, { older: this.newer, newer: [], newerLength: 0 })
    this.newer.push(row)
    this.newerLength += row.text.length + 1
  }

  /** The rows that fit, in order, with a note for each gap. */
  within(bytes: number): Row[] {
    const end = [...this.older, ...this.newer]
    const total = (rows: Row[]): number => rows.reduce((sum, row) => sum + sizeOf(row), 0)
    if (this.length <= bytes && total(end) <= bytes) return end

    const backwards = end.toReversed()
    const lineCount = backwards[0] ? lastOf(backwards[0]) : 0
    const lineBytes = Math.max(Math.min(LINE_BYTES, bytes >> 2), Math.floor((0.8 * bytes) / lineCount))
    const chosen = new Map<number, Row>()
    const ends = new Set([0])
    let room = bytes - GAP_BYTES
    const take = (rows: Row[], share: number): void => {
      const floor = room * (1 - share)
      for (const whole of rows) {
        if (chosen.has(whole.number)) continue
        const row = shorten(whole, lineBytes)
        const neighbours = Number(ends.has(row.number - 1)) + Number(chosen.has(lastOf(row) + 1))
        const cost = sizeOf(row) + (1 - neighbours) * GAP_BYTES
        if (room - cost < floor) return
        room -= cost
        chosen.set(row.number, row)
        ends.add(lastOf(row))
      }
    }
    // The totals are at the end, and say how many failures there was no room for.
    take(backwards, 0.1)
    for (const rank of RANKS) take(this.ranked.get(rank)?.rows ?? [], rank === 'repeat' ? 0.5 : 1)
    take(this.start.rows, 0.5)
    take(backwards, 1)
    const rows = [...chosen.values()].sort((a, b) => a.number - b.number)
    return withGaps(rows, lineCount)
  }

  private shelf(rank: Rank): Shelf {
    const shelf = this.ranked.get(rank) ?? new Shelf()
    this.ranked.set(rank, shelf)
    return shelf
  }
}

function shorten(row: Row, bytes: number): Row {
  if (sizeOf(row) <= bytes) return row
  return { ...row, text: `${head(row.text, bytes >> 1)}[…]${tail(row.text, bytes >> 2)}` }
}

function withGaps(rows: Row[], lineCount: number): Row[] {
  const gap = (number: number, last: number): Row[] =>
    number > last ? [] : [{ text: `${number === last ? `line ${last}` : `lines ${number}-${last}`} cut`, number, last }]
  const ends = [0, ...rows.map(lastOf)]
  const inner = rows.flatMap((row, index) => [...gap((ends[index] ?? 0) + 1, row.number - 1), row])
  return [...inner, ...gap((ends.at(-1) ?? 0) + 1, lineCount)]
}
