import type { AssistantEntry, Attachment, Entry, Memo, PrefixEntry, Prompt, ResultEntry } from '../protocol/entries'
import type { Message } from './model'
import { parseArguments } from './toolbox'

export const INTERRUPTED = 'Interrupted before a result was recorded. It may have run in part.'

/** What the model is sent, and what tools remember, folded from entries. */
export class Conversation {
  prefix?: PrefixEntry
  readonly messages: Message[] = []
  /** The hash of each file as the model last knew it. */
  readonly seen = new Map<string, string>()
  /** The keys of the notes that have been given. */
  readonly noted = new Set<string>()
  readonly callIds = new Set<string>()
  /** The place in `messages` that is held for each call's result. */
  readonly unanswered = new Map<string, number>()
  cwd?: string
  /** A turn began and has not ended. */
  open = false

  static of(entries: Entry[]): Conversation {
    const conversation = new Conversation()
    for (const entry of entries) conversation.apply(entry)
    return conversation
  }

  apply(entry: Entry): void {
    switch (entry.type) {
      case 'prefix':
        this.prefix = entry
        break
      case 'user':
        this.open = true
        this.messages.push(userMessage(entry))
        for (const { memo } of entry.attachments ?? []) this.remember(memo)
        break
      case 'assistant':
        this.open = true
        this.addReply(entry)
        break
      case 'result':
        this.addResult(entry)
        break
      case 'note':
        if (entry.key) this.noted.add(entry.key)
        this.messages.push({ role: 'user', text: `<note>\n${entry.text}\n</note>` })
        break
      case 'turn_end':
        this.open = false
        break
    }
  }

  /** Each call gets its result's place at once, so the two cannot be parted whatever happens next. */
  private addReply({ text, calls, replay }: AssistantEntry): void {
    if (!text.trim() && calls.length === 0) return
    const valid = calls.map(({ id, name, arguments: json }) => ({
      id,
      name,
      arguments: json.trim() && parseArguments(json) ? json : '{}',
    }))
    this.messages.push({ role: 'assistant', text, calls: valid, replay })
    for (const { id } of calls) {
      this.callIds.add(id)
      this.unanswered.set(id, this.messages.length)
      this.messages.push({ role: 'tool', callId: id, text: INTERRUPTED })
    }
  }

  private addResult({ callId, text, images, memo }: ResultEntry): void {
    const index = this.unanswered.get(callId)
    if (index === undefined) return
    this.unanswered.delete(callId)
    this.messages[index] = { role: 'tool', callId, text, images }
    this.remember(memo)
  }

  private remember(memo: Memo | undefined): void {
    if (memo?.seen) this.seen.set(memo.seen.path, memo.seen.hash)
    this.cwd = memo?.cwd ?? this.cwd
  }
}

function userMessage({ text, attachments = [] }: Prompt): Message {
  const images = attachments.flatMap(({ image }) => image ?? [])
  const parts = [text, ...attachments.filter((attachment) => attachment.text !== undefined).map(quote)]
  return { role: 'user', text: parts.join('\n\n'), images: images.length > 0 ? images : undefined }
}

const quote = ({ label, text }: Attachment): string => `<attached name=${JSON.stringify(label)}>\n${text}\n</attached>`
