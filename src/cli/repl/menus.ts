/** Asks the user, one thing at a time. An answer is typed and entered: an option's key, or words of their own. */
import { revealHidden } from '../../protocol/hidden'
import { columns, hang, pad, wrap } from '../render/layout'
import { bold, cyan, dim, isCapable, yellow } from '../render/style'
import { type Draft, draftOf, EMPTY, edit, renderDraft, textOf } from './editor'
import type { Frame, Press, Terminal } from './terminal'

/** A question that comes unasked takes keys only after the keyboard has been still this long. */
const STILL_MS = 600

const EMPTY_LINE_FIRST = 'To answer, first press Enter on an empty line. '

export interface Option<T> {
  /** By default its number. Any start of it will do, and only its first letter is shown. */
  word?: string
  /** No start of it will do, as where a stray letter would grant something for good. */
  needsWholeWord?: boolean
  label: string
  value: T
}

export interface Menu<T> {
  /** Printed for good, so they must be safe already. */
  lines: string[]
  options: Option<T>[]
  /** Takes whatever else is typed, but a slash command only if it goes on as a message. */
  other?: { hint: string; value(text: string): T; isSecret?: boolean; isMessage?: boolean }
  /** The user did not call for it, and may be in the middle of typing something else. */
  isUnasked?: boolean
  signal?: AbortSignal
}

interface Host {
  /** A message is half written, and the next keys belong to it. */
  isDrafting(): boolean
  /** Takes the words that were typed for a question which has been withdrawn. */
  giveBack(text: string): void
  quit(): void
}

interface Asked {
  menu: Menu<unknown>
  resolve(value: unknown): void
}

export const heading = (text: string): string[] => ['', ...wrap(revealHidden(text), columns() - 1).map(bold)]

const keyOf = ({ word, needsWholeWord }: Option<unknown>, index: number): string =>
  (needsWholeWord ? word : word?.charAt(0)) ?? String(index + 1)

/** By its label, its key, a start of its word, or a first word that only its label has. */
function optionFor({ options }: Menu<unknown>, text: string): Option<unknown> | undefined {
  const typed = text.trim().toLowerCase()
  if (!typed) return undefined
  const begun = options.filter(({ word, label }) => word && label.toLowerCase().startsWith(`${typed} `))
  return (
    options.find(({ label }) => label.toLowerCase() === typed) ??
    options.find(
      (each, index) => keyOf(each, index) === typed || (!each.needsWholeWord && each.word?.startsWith(typed)),
    ) ??
    (begun.length === 1 ? begun[0] : undefined)
  )
}

/** For text that is no option. */
function whyNoAnswer({ options, other }: Menu<unknown>, text: string): string | undefined {
  const begun = options.find(({ word }) => word?.startsWith(text.toLowerCase()))
  if (begun) return `Type the whole word: ${begun.word}`
  if (!other) return 'That is not one of the options.'
  const isCommand = /^\/[\w:-]+(\s|$)/.test(text) && !other.isMessage && !other.isSecret
  return isCommand ? 'Commands wait until this is settled. An answer starts with another word.' : undefined
}

export class Menus {
  private readonly queue: Asked[] = []
  private draft: Draft = EMPTY
  private arming?: NodeJS.Timeout
  /** Where typing is unseen until Enter, only an empty line shows that the next was begun after the question. */
  private needsEmptyLine = false

  constructor(
    private readonly terminal: Pick<Terminal, 'print' | 'refresh' | 'sendsWholeLines'>,
    private readonly host: Host,
  ) {}

  get isOpen(): boolean {
    return this.queue.length > 0
  }

  /** Gives nothing if the user passes, or the signal ends it. */
  ask<T>(menu: Menu<T>): Promise<T | undefined> {
    return new Promise((resolve) => {
      const asked: Asked = { menu, resolve: resolve as Asked['resolve'] }
      menu.signal?.addEventListener('abort', () => this.withdraw(asked))
      if (this.queue.push(asked) === 1) this.show()
    })
  }

  /** Says whether the key was for a menu. */
  press(press: Press): boolean {
    const [asked] = this.queue
    if (!asked) return false
    const { name } = press
    if (this.arming && name !== 'ctrl+c') {
      this.arming.refresh()
      return false
    }
    if (this.needsEmptyLine && name !== 'ctrl+c') return this.pressEarly(asked, press)
    const keys = asked.menu.options.map(keyOf)
    const at = keys.indexOf(textOf(this.draft))
    if (name === 'escape' || name === 'ctrl+c' || (name === 'ctrl+d' && !textOf(this.draft))) this.settle(asked)
    else if (name === 'enter') this.enter(asked)
    else if (name === 'down') this.draft = draftOf(keys[(at + 1) % keys.length] ?? textOf(this.draft))
    else if (name === 'up') this.draft = draftOf(keys.at(Math.max(at, 0) - 1) ?? textOf(this.draft))
    else this.draft = edit(this.draft, press)
    return true
  }

  /** Nothing, while keys still go to the composer. */
  render(): Frame | undefined {
    const menu = this.queue[0]?.menu
    if (!menu || this.arming) return undefined
    if (this.needsEmptyLine) return renderDraft(EMPTY_LINE_FIRST, EMPTY)
    const mask = (text: string): string => (menu.other?.isSecret ? '•'.repeat(Math.min(text.length, 40)) : text)
    const { lines, cursor } = renderDraft(yellow('? '), {
      before: mask(this.draft.before),
      after: mask(this.draft.after),
    })
    const picked = optionFor(menu, textOf(this.draft))?.label
    const hint = picked
      ? `Enter: ${picked}`
      : [menu.options[0] && 'Choose and press Enter', 'Esc to pass'].filter(Boolean).join(' · ')
    return { lines: isCapable ? [...lines, dim(`  ${revealHidden(hint).split('\n', 1)[0]}`)] : lines, cursor }
  }

  /** Words go on as a message, unless they would read as an answer. */
  private pressEarly({ menu }: Asked, { name, text = textOf(this.draft) }: Press): boolean {
    this.draft = name === 'enter' ? EMPTY : draftOf(text)
    if (text.trim()) return optionFor(menu, text) !== undefined
    if (name === 'enter') this.needsEmptyLine = false
    return true
  }

  private show(): void {
    const menu = this.queue[0]?.menu
    if (!menu) return
    const width = Math.max(1, ...menu.options.map((option, index) => keyOf(option, index).length))
    const row = (key: string, label: string): string[] =>
      hang(`  ${cyan(pad(key, width))}  `, wrap(label, columns() - width - 5))
    const options = menu.options.flatMap((option, index) => row(keyOf(option, index), revealHidden(option.label)))
    this.terminal.print([...menu.lines, ...options, ...(menu.other ? row('', dim(menu.other.hint)) : [])])
    this.needsEmptyLine = Boolean(menu.isUnasked && this.terminal.sendsWholeLines)
    if (!menu.isUnasked && !this.host.isDrafting()) return
    this.arming = setTimeout(() => {
      // The next key starts the timer again.
      if (this.host.isDrafting()) return
      this.arming = undefined
      this.terminal.refresh()
    }, STILL_MS)
  }

  private enter(asked: Asked): void {
    const text = textOf(this.draft).trim()
    const { other } = asked.menu
    const option = optionFor(asked.menu, text)
    const refusal = text && whyNoAnswer(asked.menu, text)
    if (option) this.settle(asked, option.value, option.label)
    else if (/^\/(quit|exit)$/i.test(text)) this.host.quit()
    else if (refusal) this.terminal.print(wrap(refusal, columns() - 1).map(yellow))
    else if (text && other) this.settle(asked, other.value(text), other.isSecret ? '(not shown)' : text)
    // Words that were refused stay to be edited, where the terminal can do that.
    if (!isCapable) this.draft = EMPTY
  }

  private withdraw(asked: Asked): void {
    const text = textOf(this.draft)
    if (text && asked === this.queue[0] && !asked.menu.other?.isSecret) this.host.giveBack(text)
    this.settle(asked)
  }

  private settle(asked: Asked, value?: unknown, said?: string): void {
    const index = this.queue.indexOf(asked)
    if (index < 0) return
    this.queue.splice(index, 1)
    asked.resolve(value)
    if (index > 0) return
    clearTimeout(this.arming)
    this.arming = undefined
    this.draft = EMPTY
    this.terminal.print(said && isCapable ? [yellow('? ') + revealHidden(said)] : [])
    this.show()
  }
}
