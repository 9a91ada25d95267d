// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are the subject
import { lineStart } from '../../core/text'

/** How far up a redraw can reach. */
const HEIGHT = 100
/** How much of an unfinished line can still be redrawn. */
const WIDTH = 16_384

/** A control sequence, a title or link, a shorter escape, or a single control. Every repeat is bounded. */
const CONTROL =
  /\x1b\[([0-?]{0,64})[ -/]{0,4}([@-~])|\x1b\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|\x1b[ -/]{0,2}[0-~]|[\r\x07\x08\x1b]/g
const UNFINISHED = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}|\][^\x07\x1b\n]{0,2048}\x1b?|[ -/]{0,2})$/
const LONGEST_CONTROL = 2052

/**
 * Turns a stream into the text that a terminal would be left with: no colours, and of what was redrawn only its
 * last state. Clearing the whole screen is ignored, since a watcher does that over results that nobody has read.
 */
export class Screen {
  private rows = ['']
  private row = 0
  /** Rows above this one can no longer change. */
  private top = 0
  /** The cursor is at the left edge, so the next text replaces the row. */
  private atStart = true
  private unfinished = ''
  private settled = ''
  /** Carriage returns that end lines, unless a line feed comes next. */
  private returns = 0

  /** In data a lone carriage return ends a line, where a terminal would draw over it. */
  constructor(private readonly isData: boolean) {}

  /** Gives the text that can no longer change. */
  write(chunk: string): string {
    const all = this.unfinished + chunk
    this.unfinished = UNFINISHED.exec(all.slice(-LONGEST_CONTROL))?.[0] ?? ''
    const text = all.slice(0, all.length - this.unfinished.length).replaceAll('\r\n', '\n')
    let at = 0
    for (const { 0: control, 1: argument, 2: action, index } of text.matchAll(CONTROL)) {
      if (index > at) this.print(text.slice(at, index))
      if (control === '\r' && this.isData) this.returns = Math.min(this.returns + 1, HEIGHT)
      else if (action !== 'm') this.obey(action ?? control, Number(argument) || 0)
      at = index + control.length
    }
    this.print(text.slice(at))
    this.settle(this.top)
    const { settled } = this
    this.settled = ''
    return settled
  }

  /** Gives the rest. */
  end(): string {
    return this.rows.join('\n')
  }

  private print(text: string): void {
    // No redraw can reach the lines before this, so they need not become rows.
    const reach = text.length > WIDTH ? lineStart(text, text.length, HEIGHT) : 0
    let at = 0
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', at)) {
      this.put(text.slice(at, end))
      this.returns = 0
      this.nextRow()
      at = end + 1
      if (at < reach && this.row === this.rows.length - 1 && !this.rows[this.row]) {
        this.settle(this.row)
        this.settled += text.slice(at, reach)
        at = reach
      }
    }
    this.put(text.slice(at))
  }

  private nextRow(): void {
    if (++this.row === this.rows.length) this.rows.push('')
    this.top = Math.max(this.top, this.rows.length - HEIGHT)
    this.atStart = true
  }

  private put(text: string): void {
    if (!text) return
    for (; this.returns > 0; this.returns--) this.nextRow()
    let line = this.atStart ? text : this.rows[this.row] + text
    while (line.length > WIDTH) {
      this.settle(this.row)
      const part = line.slice(0, WIDTH).replace(/[\ud800-\udbff]$/, '')
      this.settled += part
      line = line.slice(part.length)
    }
    this.rows[this.row] = line
    this.atStart = false
  }

  private obey(action: string, argument: number): void {
    const count = argument || 1
    switch (action) {
      case '\r':
      case 'G':
        this.atStart = count === 1
        break
      case 'C':
        this.atStart = false
        break
      case '\b':
      case 'D':
        if (!this.atStart) this.rows[this.row] = this.rows[this.row]?.slice(0, -count) ?? ''
        break
      case 'A':
      case 'F':
        this.row = Math.max(this.top, this.row - count)
        this.atStart = true
        break
      case 'B':
      case 'E':
        this.row = Math.min(this.rows.length - 1, this.row + count)
        this.atStart = true
        break
      case 'K':
        if (this.atStart || argument > 0) this.rows[this.row] = ''
        break
      case 'J':
        if (argument > 0) break
        this.rows.length = this.row + 1
        if (this.atStart) this.rows[this.row] = ''
    }
  }

  private settle(count: number): void {
    if (count === 0) return
    this.settled += `${this.rows.splice(0, count).join('\n')}\n`
    this.row -= count
    this.top = 0
  }
}
