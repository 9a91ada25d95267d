/** What was done in a project's recent chats, and what became of earlier drafts. */
import { basename, dirname } from 'node:path'
import type { Turn } from '../../../core/thread'
import type { SessionStore, SessionSummary } from '../../../node/session-store'
import type { AssistantEntry, Entry } from '../../../protocol/entries'
import { activeEntries } from '../../../protocol/rewind'
import { entriesOf, isRecent } from '../recent'
import { type Step, stepReader } from './steps'

const MAX_CHATS = 2000
/** Of one chat, the latest. */
const MAX_STEPS = 1000
const MAX_REQUEST_LENGTH = 2000

export interface Deed extends Step {
  /** The user's message that led to it. */
  request: string
  /** The skill that had been loaded in its turn. */
  skill?: string
}

export interface Chat extends SessionSummary {
  /** Equal for a chat and its forks. */
  family: string
  steps: Deed[]
}

export interface EarlierDraft {
  name: string
  state: 'waiting' | 'accepted' | 'rejected'
  chat: SessionSummary
}

export interface Past {
  /** The most recent first. */
  chats: Chat[]
  /** By the id of the routine. */
  drafts: Map<string, EarlierDraft>
  /** Chats that could not be read, or were past the limit. */
  unread: number
}

export async function readPast(store: SessionStore, { workspace, signal }: Turn): Promise<Past> {
  const stepsOf = stepReader(workspace)
  const all = store.list()
  const past: Past = { chats: [], drafts: new Map(), unread: 0 }
  for (const [index, summary] of all.entries()) {
    const entries = index < MAX_CHATS ? await entriesOf(store, summary.id) : undefined
    signal.throwIfAborted()
    if (!entries) {
      if (isRecent(summary)) past.unread++
      continue
    }
    // A decision outlasts the window. A draft that was merely left behind does not.
    for (const [id, draft] of draftsIn(entries, summary)) {
      const isSettled = (past.drafts.get(id)?.state ?? 'waiting') !== 'waiting'
      if (draft.state === 'waiting' ? isRecent(summary) && !past.drafts.has(id) : !isSettled) past.drafts.set(id, draft)
    }
    const family = entries.find((entry) => entry.type === 'user')?.id
    if (isRecent(summary) && family) past.chats.push({ ...summary, family, steps: await deedsIn(entries, stepsOf) })
  }
  return past
}

function draftsIn(entries: Entry[], chat: SessionSummary): Map<string, EarlierDraft> {
  const drafts = new Map<string, EarlierDraft>()
  for (const entry of entries) {
    if (entry.type === 'suggestion' && entry.suggestion.kind === 'skill') {
      const { id, diff } = entry.suggestion
      drafts.set(id, { name: basename(dirname(diff.location.path)), state: 'waiting', chat })
    } else if (entry.type === 'decided') {
      const draft = drafts.get(entry.id)
      if (draft) draft.state = entry.accepted ? 'accepted' : 'rejected'
    }
  }
  return drafts
}

async function deedsIn(entries: Entry[], stepsOf: ReturnType<typeof stepReader>): Promise<Deed[]> {
  const deeds: Deed[] = []
  const calls = new Map<string, AssistantEntry['calls'][number]>()
  let request = ''
  let skill: string | undefined
  for (const outer of activeEntries(entries)) {
    const entry = outer.type === 'child' ? outer.entry : outer
    if (outer.type === 'turn_end') skill = undefined
    else if (outer.type === 'user') {
      request = outer.text.slice(0, MAX_REQUEST_LENGTH)
      skill = outer.attachments?.find(({ memo }) => memo?.skill)?.memo?.skill?.name ?? skill
    } else if (entry.type === 'assistant') for (const call of entry.calls) calls.set(call.id, call)
    else if (entry.type === 'result' && entry.outcome === 'ok') {
      skill = entry.memo?.skill?.name ?? skill
      const call = calls.get(entry.callId)
      for (const step of call ? await stepsOf(call) : [])
        if (step.text !== deeds.at(-1)?.text) deeds.push({ ...step, request, skill })
    }
  }
  return deeds.slice(-MAX_STEPS)
}
