/** The keyboard and the screen: lines that scroll away for good, and beneath them a few that are redrawn. */
import { createInterface, emitKeypressEvents, type Interface, type Key } from 'node:readline'
import { columns, fold, widthOf } from '../render/layout'
import { isCapable, safe } from '../render/style'

/** A key by its name, such as `ctrl+a` or `enter`, or else text to insert. */
export interface Press {
  name: string
  text?: string
}

export interface Frame {
  lines: string[]
  cursor: { row: number; column: number }
}

const FRAME_MS = 16
/** How long the rest of a key's sequence may take, before it counts as Escape alone. */
const ESCAPE_MS = 60
/** A paste that has been silent this long has lost its end marker. */
const PASTE_MS = 1000
const PASTE_MODE = { on: '\x1b[?2004h', off: '\x1b[?2004l' }
const CURSOR = { hide: '\x1b[?25l', show: '\x1b[?25h' }

const { stdin, stdout } = process

export class Terminal {
  readonly sendsWholeLines = !isCapable
  private shown?: Frame
  private waiting: string[] = []
  private timer?: NodeJS.Timeout
  private isOpen = false
  private paste?: { keys: string[]; silence: NodeJS.Timeout }
  private lastKey?: string
  private reader?: Interface
  private readonly restore = (): void => this.close()

  constructor(
    private readonly onPress: (press: Press) => void,
    /** Gives nothing while there is nothing to type into. */
    private readonly frame: () => Frame | undefined,
  ) {
    stdout.on('resize', () => this.refresh())
    if (!isCapable) return
    emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_MS } as unknown as Interface)
    stdin.on('keypress', (text, key) => this.receive(text, key)).on('end', () => onPress({ name: 'end-of-input' }))
  }

  open(): void {
    this.isOpen = true
    process.once('exit', this.restore)
    if (isCapable) {
      stdin.setRawMode(true).resume()
      stdout.write(PASTE_MODE.on)
    } else this.readLines()
    this.refresh()
  }

  /** Leaves the terminal as it was found. */
  close(): void {
    if (!this.isOpen) return
    this.isOpen = false
    process.off('exit', this.restore)
    this.draw()
    this.reader?.close()
    if (isCapable) stdout.write(PASTE_MODE.off)
    stdin.setRawMode(false).pause()
  }

  /** The lines must be safe already. */
  print(lines: string[]): void {
    this.waiting = this.waiting.concat(lines)
    this.refresh()
  }

  refresh(): void {
    this.timer ??= setTimeout(() => this.draw(), FRAME_MS)
  }

  clear(): void {
    this.shown = undefined
    stdout.write('\x1b[H\x1b[2J')
  }

  /** A terminal that cannot redraw echoes and edits each line by itself. */
  private readLines(): void {
    this.reader = createInterface({ input: stdin, terminal: false })
      .on('line', (line) => {
        this.shown = undefined
        this.onPress({ name: 'text', text: safe(line) })
        this.onPress({ name: 'enter' })
      })
      .on('close', () => this.isOpen && this.onPress({ name: 'end-of-input' }))
  }

  private receive(text: string | undefined, { name, ctrl, meta, sequence = '' }: Key): void {
    const endsCrLf = sequence === '\n' && this.lastKey === '\r'
    this.lastKey = sequence
    if (endsCrLf) return
    if (name === 'paste-start')
      this.paste ??= { keys: [], silence: setTimeout(() => this.endPaste(), PASTE_MS).unref() }
    else if (name === 'paste-end') this.endPaste()
    else if (this.paste) {
      this.paste.keys.push(sequence)
      // Someone who hammers Ctrl+C to get out must not prolong it.
      if (!ctrl) this.paste.silence.refresh()
    } else if (text && !ctrl && !meta && !/\p{Cc}/u.test(text)) this.onPress({ name: 'text', text })
    else if (name === 'escape') this.onPress({ name })
    else this.onPress({ name: `${ctrl ? 'ctrl+' : meta ? 'alt+' : ''}${name === 'return' ? 'enter' : name}` })
  }

  private endPaste(): void {
    if (!this.paste) return
    const { keys, silence } = this.paste
    clearTimeout(silence)
    this.paste = undefined
    this.onPress({ name: 'text', text: safe(keys.join('').replaceAll('\r', '\n')) })
  }

  private draw(): void {
    const frame = this.isOpen ? this.frame() : undefined
    clearTimeout(this.timer)
    this.timer = undefined
    const printed = this.waiting.map((line) => `${line}\n`).join('')
    this.waiting = []
    const text = isCapable ? this.repaint(printed, frame) : this.append(printed, frame)
    if (text) stdout.write(text)
  }

  private append(printed: string, frame?: Frame): string {
    const isSame = !printed && frame?.lines.join() === this.shown?.lines.join()
    const text = isSame ? '' : `${this.shown ? '\n' : ''}${printed}${frame?.lines.join('\n') ?? ''}`
    this.shown = frame
    return text
  }

  private repaint(printed: string, whole?: Frame): string {
    const erase = this.shown ? `${up(rowsAbove(this.shown))}\r\x1b[J` : ''
    this.shown = whole && fitted(whole)
    if (!this.shown) return erase + printed
    const { lines, cursor } = this.shown
    const back = `${up(lines.length - 1 - cursor.row)}\x1b[${cursor.column + 1}G`
    return CURSOR.hide + erase + printed + lines.join('\n') + back + CURSOR.show
  }
}

const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : '')

/** Measured afresh, since a window that has narrowed has wrapped the lines. */
function rowsAbove({ lines, cursor }: Frame): number {
  const rows = (line: string): number => Math.max(1, Math.ceil(widthOf(line) / columns()))
  return lines.slice(0, cursor.row).reduce((sum, line) => sum + rows(line), Math.floor(cursor.column / columns()))
}

/** What scrolls off the top could not be erased, so the frame is cut to the window. */
function fitted({ lines, cursor }: Frame): Frame {
  const height = Math.max((stdout.rows || 24) - 1, 1)
  const rows = (some: string[]): string[] =>
    some.flatMap((line) => (widthOf(line) > columns() ? fold(line, columns()) : line))
  const above = rows(lines.slice(0, cursor.row).slice(-height))
  const below = rows(lines.slice(cursor.row)).slice(0, height)
  const kept = above.slice(Math.max(0, above.length + below.length - height))
  return { lines: [...kept, ...below], cursor: { ...cursor, row: kept.length } }
}
