import type {
  AssistantEntry,
  Attachment,
  CompactionEntry,
  Entry,
  Memo,
  PrefixEntry,
  ResultEntry,
  UserEntry,
  Work,
} from '../protocol/entries'
import { type Outcome, type StepLabel, stepVerb } from '../protocol/steps'
import type { Message, ModelRequest } from './model'
import { fixedTokens, messageTokens } from './tokens'
import { parseArguments } from './toolbox'

export const INTERRUPTED = 'Interrupted before a result was recorded. It may have run in part.'

/** A provider's count can raise the estimate by this much at most, so that an absurd one cannot cause a loop. */
const MAX_DENSITY = 2

export interface ResultItem {
  kind: 'result'
  message: Message
  /** By which it can be recalled. */
  number: number
  /** How many replies there had been, its own included. */
  step: number
  callId: string
  label: StepLabel
  outcome?: Outcome
  memo?: Memo
  endsTurn?: boolean
  snipped?: boolean
}

/** A message, and what compression needs to know about it. */
export type Item =
  | ResultItem
  | { kind: 'prompt'; message: Message; number: number; memos: Memo[] }
  | { kind: 'note'; message: Message; key?: string }
  | { kind: 'reply' | 'checkpoint'; message: Message }

/** What the model is sent, and what tools remember, folded from entries. */
export class Conversation {
  prefix?: PrefixEntry
  items: Item[] = []
  /** The estimated size of the items. */
  tokens = 0
  /** How many tokens the provider counts for each that is estimated, if it counts more. */
  density = 1
  steps = 0
  /** Everything that the user has said, including what is no longer in `items`. */
  readonly prompts: { number: number; text: string }[] = []
  /** The id of each message of the user's and of each call. Its number is its place here, from 1. */
  readonly numbered: string[] = []
  /** Each file as the model last knew it. */
  readonly seen = new Map<string, NonNullable<Memo['seen']>>()
  readonly edited = new Set<string>()
  /** The keys of the notes that have ever been given. */
  readonly noted = new Set<string>()
  readonly callIds = new Set<string>()
  readonly unanswered = new Map<string, ResultItem>()
  /** The part of the latest checkpoint that tells of the work. */
  summary = ''
  checkpoints = 0
  work: Work = {}
  /** The skills that have been loaded, the latest last, and how many checkpoints there had been by then. */
  readonly skills = new Map<string, { argument: string; checkpoints: number }>()
  cwd?: string
  /** A turn began and has not ended. */
  open = false

  static of(entries: Entry[]): Conversation {
    const conversation = new Conversation()
    for (const entry of entries) conversation.apply(entry)
    return conversation
  }

  get request(): Omit<ModelRequest, 'cacheKey'> {
    const { system = '', tools = [] } = this.prefix ?? {}
    return { system, tools, messages: this.items.map(({ message }) => message) }
  }

  /** Whether the model still has the note before it. Summarizing takes notes away, and features give them again. */
  hasNote(key: string): boolean {
    return this.noted.has(key) && this.items.some((item) => item.kind === 'note' && item.key === key)
  }

  apply(entry: Entry): void {
    switch (entry.type) {
      case 'prefix':
        this.prefix = entry
        break
      case 'user':
        this.addPrompt(entry)
        break
      case 'assistant':
        this.addReply(entry)
        break
      case 'result':
        this.addResult(entry)
        break
      case 'note':
        this.open = true
        if (entry.key) this.noted.add(entry.key)
        this.add({ kind: 'note', key: entry.key, message: { role: 'user', text: `<note>\n${entry.text}\n</note>` } })
        break
      case 'compaction':
        this.compact(entry)
        break
      case 'question':
        this.open ||= !entry.question.child
        break
      case 'work':
        this.work = entry.work
        break
      case 'turn_end':
        this.open = false
        break
    }
  }

  private addPrompt({ id, text, attachments = [] }: UserEntry): void {
    const images = attachments.flatMap(({ image }) => image ?? [])
    const message: Message = {
      role: 'user',
      text: promptText(text, attachments),
      images: images.length > 0 ? images : undefined,
    }
    const [number, memos] = [this.numbered.push(id), attachments.flatMap(({ memo }) => memo ?? [])]
    this.open = true
    this.prompts.push({
      number,
      text: [text, ...attachments.map(({ label }) => `[attached: ${label}; recall ${number}]`)].join(' '),
    })
    this.add({ kind: 'prompt', message, number, memos })
    for (const memo of memos) this.remember(memo)
  }

  /** Each call gets its result's place at once, so the two cannot be parted whatever happens next. */
  private addReply({ text, calls, replay, usage, byUser }: AssistantEntry): void {
    this.open = true
    this.steps++
    if (usage && !usage.estimated && this.prefix) {
      this.density = Math.min(MAX_DENSITY, Math.max(1, usage.input / (fixedTokens(this.prefix) + this.tokens)))
    }
    if (!text.trim() && calls.length === 0) return
    const valid = calls.map(({ id, name, arguments: json }) => ({
      id,
      // Some providers refuse a history that has a name such as `functions.read`, which another's model made up.
      name: name.replace(/[^\w-]/g, '_').slice(0, 64) || '_',
      arguments: json.trim() && parseArguments(json) ? json : '{}',
    }))
    if (!byUser) this.add({ kind: 'reply', message: { role: 'assistant', text, calls: valid, replay } })
    for (const { id: callId, label } of calls) {
      const message: Message = { role: 'tool', callId, text: INTERRUPTED }
      const item: ResultItem = {
        kind: 'result',
        message,
        number: this.numbered.push(callId),
        step: this.steps,
        callId,
        label,
      }
      this.callIds.add(callId)
      this.unanswered.set(callId, item)
      if (!byUser) this.add(item)
    }
  }

  private addResult({ callId, text, images, memo, outcome, view, endsTurn }: ResultEntry): void {
    const item = this.unanswered.get(callId)
    if (!item) return
    this.unanswered.delete(callId)
    if (this.items.includes(item))
      this.replace(Object.assign(item, { outcome, memo, endsTurn }), { role: 'tool', callId, text, images })
    else
      this.apply({
        type: 'note',
        text: `The user had this done: ${stepVerb(item.label, outcome)} ${item.label.subject}\n${text}`,
      })
    if (view?.type === 'diff') this.edited.add(view.location.label)
    if (memo) this.remember(memo)
  }

  private compact(entry: CompactionEntry): void {
    if (entry.kind === 'snip') {
      const numbers = new Set(entry.results)
      for (const item of this.items) if (item.kind === 'result' && numbers.has(item.number)) this.snip(item)
      return
    }
    const tail = this.items.slice(entry.dropped)
    while (tail[0]?.kind === 'result') tail.shift()
    // An "unchanged" note must not outlive what it points at.
    const kept = new Set(tail.map((item) => 'number' in item && item.number))
    for (const item of tail)
      if (item.kind === 'result' && item.memo?.repeats && !kept.has(item.memo.repeats)) this.snip(item)
    this.items = [{ kind: 'checkpoint', message: { role: 'user', text: entry.checkpoint } }, ...tail]
    this.tokens = sizeOf(this.items)
    this.summary = entry.summary
    this.checkpoints++
  }

  private snip(item: ResultItem): void {
    item.snipped = true
    this.replace(item, stub(item))
  }

  private add(item: Item): void {
    this.items.push(item)
    this.tokens += messageTokens(item.message)
  }

  private replace(item: Item, message: Message): void {
    this.tokens += messageTokens(message) - messageTokens(item.message)
    item.message = message
  }

  private remember({ seen, cwd, skill }: Memo): void {
    if (skill) {
      this.skills.delete(skill.name)
      this.skills.set(skill.name, { argument: skill.argument, checkpoints: this.checkpoints })
    }
    if (seen) this.seen.set(seen.path, seen)
    this.cwd = cwd ?? this.cwd
  }
}

export const sizeOf = (items: readonly Item[]): number =>
  items.reduce((sum, { message }) => sum + messageTokens(message), 0)

/** A file is better read afresh than recalled as it was. */
export function stub({ callId, number, memo }: ResultItem): Message {
  return {
    role: 'tool',
    callId,
    text:
      memo?.seen?.lines || memo?.repeats ? '[Snipped. Read again if needed]' : `[Snipped. To see it, recall ${number}]`,
  }
}

export function promptText(text: string, attachments: Attachment[]): string {
  const quoted = attachments.flatMap(({ label, text: content }) =>
    content === undefined ? [] : `<attached name=${JSON.stringify(label)}>\n${content}\n</attached>`,
  )
  return [text, ...quoted].join('\n\n')
}
