/** `/dream` reads the chats that it has not read yet, and suggests what memory should gain and lose. */
import { randomUUID } from 'node:crypto'
import { consultRoom } from '../../../core/consult'
import { Refusal } from '../../../core/feature'
import { asMarkdown, plural } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import type { SessionStore } from '../../../node/session-store'
import { reduceSuggestions } from '../../../protocol/reduce'
import type { Progress } from '../progress'
import { entriesOf } from '../recent'
import type { Memories } from '../store'
import { type Suggestions, suggest } from '../suggestions'
import { type Batch, batches } from './excerpts'
import instructions from './prompt.md'
import { Revision } from './revision'

/** Bounds what one run can cost. The next goes on from there. */
const MAX_BATCHES = 20
/** Of the room in a request. The chats have the rest. */
const MEMORY_SHARE = 0.4

interface Host {
  store: SessionStore
  memories: Memories
  progress: Progress
  suggestions: Suggestions
}

export async function dream({ store, memories, progress, suggestions }: Host, turn: Turn): Promise<undefined> {
  if (suggestions.waiting.some(({ kind }) => kind === 'memory'))
    throw new Refusal('Accept or reject the last changes to memory first.')
  // What an earlier dream found is not paid for again.
  const { waitingIn = '' } = progress.read()
  const earlier = (await entriesOf(store, waitingIn))
    ?.reduce(reduceSuggestions, [])
    .find(({ kind }) => kind === 'memory')
  if (earlier) {
    turn.emit({ type: 'report', text: 'The last dream is still waiting for your word. Decide, then dream again.' })
    turn.emit({ type: 'suggestion', suggestion: earlier })
    return
  }
  const { location } = memories.project
  const { text: before } = await memories.project.read(turn.workspace)
  const room = await consultRoom(turn, instructions)
  const revision = new Revision(before, turn, memories, room * MEMORY_SHARE)
  const id = randomUUID().slice(0, 8)
  const covers: Batch['covers'] = {}

  /** After each batch, so that a stop or a crash loses nothing that was paid for. */
  async function record(): Promise<void> {
    const isOffered = suggestions.waiting.some((each) => each.id === id)
    if (revision.text === before && !isOffered) return progress.advance(covers)
    suggest(turn, {
      id,
      kind: 'memory',
      title: 'Update the memory',
      location,
      before,
      after: revision.text,
      covers: { ...covers },
    })
    await progress.noteWaiting(turn.log.id)
  }

  turn.emit({ type: 'status', text: 'Looking for chats that have not been read' })
  revision.dropRepeats()
  let rounds = 0
  let hasMore = false
  for await (const batch of batches(store, progress.read().read, room * (1 - MEMORY_SHARE))) {
    hasMore = rounds === MAX_BATCHES
    if (hasMore) break
    turn.emit({ type: 'status', text: `Reading earlier chats, part ${++rounds}` })
    await revision.consider(batch)
    Object.assign(covers, batch.covers)
    await record()
  }
  if (rounds === 0) {
    if (await revision.looksStale()) await revision.consider({ text: '', times: new Map() })
    await record()
  }

  const read = rounds > 0 ? `Read ${plural(Object.keys(covers).length, 'chat')}.` : 'There are no new chats to read.'
  const verdict = revision.text === before ? ' Memory needs no change.' : ''
  const rest = hasMore ? ' There is more: run /dream again to go on.' : ''
  const remarks = [...revision.remarks].map((remark) => `\n- ${asMarkdown(remark)}`).join('')
  turn.emit({ type: 'report', text: `${read}${verdict}${rest}\n${remarks}`.trim() })
}
