/** The chat as it scrolls by. */
import { clip, plural } from '../../core/text'
import type { Entry, Task } from '../../protocol/entries'
import { activeEntries } from '../../protocol/rewind'
import type { View } from '../../protocol/steps'
import { depthOf, isFinished } from '../../protocol/tasks'
import { eventPrinter, type Output, type Tone } from '../events'
import { columns, hang, truncate, wrap, wrapLines } from '../render/layout'
import { renderMarkdown } from '../render/markdown'
import { MarkdownStream } from '../render/markdown-stream'
import { bold, dim, green, isCapable, plain, red, type Style, safe, yellow } from '../render/style'
import { firstLines, indented, renderView } from '../render/views'
import { MARKER } from './composer'
import type { Terminal } from './terminal'

const TONES: Record<Tone, Style> = { quiet: dim, good: green, warning: yellow, bad: red }
const BOXES: Record<Task['status'], string> = { open: ' ', doing: '>', blocked: '!', done: 'x', dropped: '-' }
const DIFF_LINES = 40
const OUTPUT_LINES = 6
const MESSAGE_LINES = 12
const MESSAGE_CHARACTERS = 50_000
const REPLAYED_MESSAGES = 10

export class Transcript implements Output {
  private stream?: MarkdownStream
  /** Steps and notices stand together, apart from the prose around them. */
  private isAfterAside = false

  constructor(private readonly terminal: Pick<Terminal, 'print' | 'refresh'>) {}

  /** Prints what has become final of the reply that is streaming, and gives the rest. */
  advance(): string[] {
    if (!this.stream) return []
    this.print(this.stream.take())
    return this.stream.rest()
  }

  delta(text: string): void {
    this.stream ??= new MarkdownStream(columns() - 1)
    this.stream.add(text)
  }

  reply(text: string): void {
    this.print(this.stream?.rest() ?? renderMarkdown(text))
    this.stream = undefined
  }

  discard(): void {
    this.stream = undefined
  }

  report(markdown: string): void {
    this.print(renderMarkdown(markdown))
  }

  aside(text: string, tone: Tone = 'quiet', view?: View): void {
    const [, indent, step, facts = ''] = /^( *)• (.*?)( · .*)?$/s.exec(safe(text)) ?? []
    const lines = step
      ? hang(indent + TONES[tone]('• '), firstLines(wrap(step + dim(facts), columns() - 5), 3))
      : wrapLines(safe(text), columns() - 1).map(TONES[tone])
    const gap = this.isAfterAside || lines[0] === '' ? [] : ['']
    this.terminal.print([...gap, ...lines, ...indented(view ? detail(view, tone) : [])])
    this.isAfterAside = true
  }

  /** The lines must be safe already. */
  print(lines: string[]): void {
    if (lines.length === 0) return
    this.terminal.print(lines)
    this.isAfterAside = false
  }

  message(text: string): void {
    const lines = wrapLines(clip(safe(text), MESSAGE_CHARACTERS), columns() - 3).map(bold)
    this.print(['', ...hang(MARKER, firstLines(lines, MESSAGE_LINES))])
  }

  /** What the user has just typed, which a terminal that cannot redraw has echoed by itself. */
  echo(text: string): void {
    if (isCapable) this.message(text)
  }

  tasks(tasks: Task[]): void {
    const row = (task: Task): string => {
      const line = truncate(safe(`${'  '.repeat(depthOf(task))}[${BOXES[task.status]}] ${task.title}`), columns() - 3)
      return (isFinished(task) ? dim : plain)(line)
    }
    this.terminal.print(indented(tasks.map(row)))
  }

  replay(history: Entry[]): void {
    const entries = activeEntries(history)
    const starts = entries.flatMap(({ type }, index) => (type === 'user' ? index : []))
    const omitted = starts.length - REPLAYED_MESSAGES
    if (omitted > 0) this.aside(`${plural(omitted, 'earlier message')} not shown.`)
    const print = eventPrinter(this)
    for (const entry of entries.slice(omitted > 0 ? starts[omitted] : 0)) {
      if (entry.type === 'user') this.message(entry.text)
      else print(entry)
    }
  }
}

/** An edit shows its diff, and a command that failed the end of its output. */
function detail(view: View, tone: Tone): string[] {
  if (view.type === 'diff') return firstLines(renderView(view), DIFF_LINES, ', which /diff shows')
  if (view.type !== 'terminal' || tone !== 'bad' || !view.output.trim()) return []
  const end = safe(view.output).trimEnd().split('\n').slice(-OUTPUT_LINES)
  return end.map((line) => dim(truncate(line, columns() - 3)))
}
