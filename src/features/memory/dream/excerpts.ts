/** What of a chat can hold lasting knowledge: the user's words, the answers, and the commands. No file's content is. */
import { oneLine, tail } from '../../../core/text'
import type { SessionStore } from '../../../node/session-store'
import type { Entry } from '../../../protocol/entries'
import { activeEntries } from '../../../protocol/rewind'
import { entriesOf, isRecent } from '../recent'

export interface Batch {
  text: string
  /** How many entries of each chat have been read once this is done. */
  covers: Record<string, number>
  /** When each of its chats was last active. */
  times: Map<string, number>
}

const emptyBatch = (): Batch => ({ text: '', covers: {}, times: new Map() })

/** What has not been read yet, oldest first, in pieces of at most `bytes`. A long chat spans several. */
export async function* batches(store: SessionStore, read: Batch['covers'], bytes: number): AsyncGenerator<Batch> {
  let batch = emptyBatch()
  for (const { id, updatedAt } of store.list().filter(isRecent).reverse()) {
    for (const [index, line] of excerpts((await entriesOf(store, id)) ?? [], read[id] ?? 0)) {
      const next = (): string => `${batch.times.has(id) ? '' : `\nChat ${id}\n`}${oneLine(line, bytes >> 3)}\n`
      if (Buffer.byteLength(batch.text + next()) > bytes) {
        yield batch
        batch = emptyBatch()
      }
      batch.text += next()
      batch.times.set(id, updatedAt)
      batch.covers[id] = index + 1
    }
  }
  if (batch.text) yield batch
}

function* excerpts(entries: Entry[], from: number): Generator<[number, string]> {
  const active = new Set(entries.length > from ? activeEntries(entries) : [])
  const said = new Set<string>()
  for (const [index, entry] of entries.entries()) {
    const line = index >= from && active.has(entry) && excerpt(entry, entries[index + 1])
    if (!line || said.has(line)) continue
    said.add(line)
    yield [index, line]
  }
}

function excerpt(entry: Entry, next: Entry | undefined): string | undefined {
  switch (entry.type) {
    case 'user':
      // What `/remember` saved is in memory already, unless the user has taken it out again.
      return next?.type === 'assistant' && next.byUser ? undefined : `User: ${ends(entry.text, 3000)}`
    case 'answer': {
      const { answer } = entry
      if (answer.kind === 'choice') return `User chose: ${oneLine(answer.text, 500)}`
      return answer.kind === 'deny' && answer.reason ? `User refused a step: ${oneLine(answer.reason, 500)}` : undefined
    }
    case 'question':
      return entry.question.kind === 'choice' ? `Agent asked: ${oneLine(entry.question.text, 300)}` : undefined
    case 'assistant':
      return entry.calls.length === 0 && entry.text.trim() ? `Agent: ${ends(entry.text, 900)}` : undefined
    case 'result': {
      if (entry.view?.type !== 'terminal') return undefined
      const command = oneLine(entry.view.command, 300)
      if (entry.outcome === 'ok') return `Worked: ${command}`
      return entry.outcome === 'failed' ? `Failed: ${command}` : undefined
    }
    default:
      return undefined
  }
}

/** People write before or after what they paste. */
const ends = (text: string, length: number): string =>
  text.length <= length ? text : `${oneLine(text.slice(0, length), length >> 1)} ${tail(text, length >> 1)}`
