/** The message that is being typed, with its history and its suggestions. */
import { columns, pad, truncate, widthOf } from '../render/layout'
import { bold, cyan, dim, safe } from '../render/style'
import { type Suggestion, wordAt } from './completion'
import { type Draft, draftOf, EMPTY, edit, renderDraft, textOf } from './editor'
import type { History } from './history'
import type { Frame, Press } from './terminal'

const ROWS = 6

export const MARKER = cyan('> ')

interface Host {
  history: History
  suggest(before: string): Promise<Suggestion[]>
  submit(text: string): void
  refresh(): void
}

export class Composer {
  private draft = EMPTY
  private suggestions: Suggestion[] = []
  /** Absent until the user moves among them, and until then Enter sends the text as it is. */
  private selected?: number

  constructor(private readonly host: Host) {}

  get text(): string {
    return textOf(this.draft)
  }

  get isSuggesting(): boolean {
    return this.suggestions.length > 0
  }

  /** Puts back a message that was not sent. */
  giveBack(text: string): void {
    this.set(draftOf(safe(text)))
  }

  press(press: Press): void {
    const { name } = press
    const { before, after } = this.draft
    const by = name === 'up' ? -1 : name === 'down' ? 1 : undefined
    const { length } = this.suggestions
    if (by && length > 0) this.selected = ((this.selected ?? 0) + by + length) % length
    else if (by && !(by < 0 ? before : after).includes('\n')) this.set(draftOf(this.host.history.step(by, this.text)))
    else if (name === 'tab' || (name === 'enter' && this.selected !== undefined)) void this.accept()
    else if (name === 'escape') this.set(this.draft)
    else if (name === 'ctrl+c') this.set(EMPTY)
    else if (name !== 'enter') this.type(edit(this.draft, press))
    else if (/(^|\s)\\$/.test(before.slice(-2))) this.set({ before: `${before.slice(0, -1)}\n`, after })
    else this.submit()
  }

  /** The suggestions take the footer's place. */
  render(footer: string[]): Frame {
    const { lines, cursor } = renderDraft(MARKER, this.draft)
    return { lines: [...lines, ...(this.isSuggesting ? this.renderSuggestions() : footer)], cursor }
  }

  private renderSuggestions(): string[] {
    const { selected = 0, suggestions } = this
    const first = Math.max(0, selected - ROWS + 1)
    const shown = suggestions.slice(first, first + ROWS)
    const width = Math.max(...shown.map(({ insert }) => widthOf(insert)))
    const rows = shown.map(({ insert, detail }, index) => {
      const row = truncate(safe(`${pad(insert, width)} ${detail}`), columns() - 3)
      return first + index === selected ? `${cyan('›')} ${bold(row)}` : `  ${dim(row)}`
    })
    const more = suggestions.length - first - shown.length
    return more > 0 ? [...rows, dim(`  ${more} more`)] : rows
  }

  private set(draft: Draft): void {
    this.draft = draft
    this.suggestions = []
    this.selected = undefined
  }

  private type(draft: Draft): void {
    this.draft = draft
    this.selected = undefined
    void this.suggestFor(draft).then((suggestions) => {
      if (this.draft === draft) this.suggestions = suggestions
      this.host.refresh()
    })
  }

  private suggestFor({ before }: Draft): Promise<Suggestion[]> {
    return this.host.suggest(before).catch(() => [])
  }

  private async accept(): Promise<void> {
    const { draft, selected = 0 } = this
    // Those that are showing may be for the key before.
    const choice = (await this.suggestFor(draft))[selected]
    if (!choice || draft !== this.draft) return
    const start = draft.before.slice(0, -wordAt(draft.before).length)
    this.type({ before: start + safe(choice.insert), after: draft.after })
  }

  private submit(): void {
    const { text } = this
    this.set(EMPTY)
    if (text.trim()) this.host.history.add(text)
    this.host.submit(text.trim())
  }
}
