import { placeChild, updateRow } from './board'
import { type Chat, EMPTY_CHAT, type Meter } from './chat'
import type { AssistantEntry, Entry, Fix, QueuedPrompt, Suggestion, Usage } from './entries'
import { type SessionEvent, usageOf } from './events'
import { asMarkdown } from './markdown'
import { callKey, draftIndex, dropDrafts, extend, newStep, redo, rewind, streamText, updateStep } from './transcript'

const SUMMARIZED = 'Summarized earlier messages to make room.'
const EXTRACTED = 'Made room without a summary from the model: it keeps your messages and a list of its latest steps.'

/** Folds events into a new chat. Items are copied once for the batch, so a whole log folds in linear time. */
export function reduce(before: Chat, events: readonly SessionEvent[]): Chat {
  const chat = { ...before, items: [...before.items] }
  for (const event of events) apply(chat, event)
  return chat
}

export function reduceQueue(queue: QueuedPrompt[], entry: Entry): QueuedPrompt[] {
  if (entry.type === 'user' || entry.type === 'unqueued') return queue.filter(({ id }) => id !== entry.id)
  if (entry.type !== 'queued') return queue
  const index = queue.findIndex(({ id }) => id === entry.prompt.id)
  return index < 0 ? [...queue, entry.prompt] : queue.with(index, entry.prompt)
}

export function reduceSuggestions(waiting: Suggestion[], entry: Entry): Suggestion[] {
  if (entry.type === 'decided') return waiting.filter(({ id }) => id !== entry.id)
  if (entry.type !== 'suggestion') return waiting
  return [...waiting.filter(({ id }) => id !== entry.suggestion.id), entry.suggestion]
}

function apply(chat: Chat, event: SessionEvent): void {
  switch (event.type) {
    case 'turn_start':
      chat.running = true
      break
    case 'status':
      chat.status = event.text ? { text: event.text, until: event.until } : undefined
      break
    case 'text':
    case 'reasoning':
      streamText(chat, event.type, event.delta)
      break
    case 'draft': {
      const key = `draft:${event.index}`
      if (draftIndex(chat, key) < 0) chat.items.push({ ...newStep(key, event), status: 'drafting' })
      updateStep(chat, key, (step) => ({ label: event.label, live: extend(step, event.delta) }))
      chat.status = undefined
      break
    }
    case 'discard':
      dropDrafts(chat)
      break
    case 'tool_start':
      updateStep(chat, callKey(event.callId), () => ({ status: 'running' }))
      break
    case 'output':
      updateStep(chat, callKey(event.callId), (step) => ({ live: extend(step, event.delta) }))
      break
    case 'child_delta':
      updateChild(chat, event.callId, event.delta)
      break
    case 'child_progress':
      updateRow(chat, event.id, () => ({ step: event.step, files: event.files }))
      break
    default:
      applyEntry(chat, event)
  }
}

function applyEntry(chat: Chat, entry: Entry): void {
  const key = `entry:${chat.entries++}`
  const notify = (level: 'info' | 'warning' | 'error', text: string, fixes: Fix[] = []): void => {
    chat.items.push({ type: 'notice', key, level, text, fixes })
  }
  chat.queue = reduceQueue(chat.queue, entry)
  chat.suggestions = reduceSuggestions(chat.suggestions, entry)
  if (['user', 'assistant', 'rewind', 'dismissed'].includes(entry.type)) chat.stuck = undefined
  switch (entry.type) {
    case 'user': {
      const { id, text, attachments = [] } = entry
      chat.items.push({ type: 'user', key: `user:${id}`, id, text, attachments, work: chat.work })
      chat.rewinds = []
      if (!chat.workflow?.kept?.length) chat.workflow = undefined
      break
    }
    case 'rewind':
      rewind(chat, entry)
      break
    case 'redo':
      redo(chat, entry)
      break
    case 'stuck':
      chat.stuck = entry
      if (entry.pattern !== 'requested') notify('info', `Paused. ${entry.explanation}`)
      break
    case 'checks':
      chat.items.push({ ...entry, key })
      break
    case 'mode':
      chat.mode = entry.name
      break
    case 'work': {
      const last = chat.items.at(-1)
      if (last?.type === 'step' && !last.work) updateStep(chat, last.key, () => ({ work: chat.work }))
      chat.work = entry.work
      break
    }
    case 'assistant':
      addReply(chat, entry)
      break
    case 'result': {
      const { outcome: status, facts = [], view } = entry
      updateStep(chat, callKey(entry.callId), () => ({ status, facts, view, live: undefined }))
      break
    }
    case 'compaction':
      if (entry.kind === 'snip') break
      notify('info', entry.by === 'model' ? SUMMARIZED : EXTRACTED)
      chat.meter = { ...spend(chat.meter, entry), context: entry.after, estimated: true, parts: undefined }
      break
    case 'spent':
      chat.meter = spend(chat.meter, entry)
      if (entry.child) updateRow(chat, entry.child, ({ meter }) => ({ meter: spend(meter, entry) }))
      break
    case 'workflow':
      chat.workflow = entry.run
      break
    case 'phase':
      chat.items.push({ type: 'text', key, text: `**${asMarkdown(entry.name)}**`, streaming: false })
      break
    case 'delegated':
      placeChild(chat, entry.child)
      break
    case 'report':
      chat.items.push({ type: 'text', key, text: entry.text, streaming: false })
      break
    case 'note':
      if (entry.summary) notify('info', entry.summary)
      break
    case 'notice':
      notify(entry.level, entry.text, entry.fixes)
      break
    case 'question':
      chat.questions = [...chat.questions, entry.question]
      break
    case 'answer':
      chat.questions = chat.questions.filter(({ id }) => id !== entry.id)
      break
    case 'turn_end':
      dropDrafts(chat)
      Object.assign(chat, { running: false, status: undefined, questions: chat.questions.filter(({ child }) => child) })
      if (chat.workflow?.state === 'running') chat.workflow = { ...chat.workflow, state: 'failed' }
      if (entry.problem) notify('error', entry.problem.message, entry.problem.fixes)
      else if (entry.outcome === 'cancelled') notify('info', 'Stopped.')
      break
    case 'child':
      updateChild(chat, entry.callId, entry.entry)
      chat.meter = spend(chat.meter, { usage: usageOf(entry) })
      break
  }
}

function addReply(chat: Chat, reply: AssistantEntry): void {
  dropDrafts(chat)
  for (const type of ['reasoning', 'text'] as const) {
    const text = reply[type]
    if (text?.trim()) chat.items.push({ type, key: `${type}:${chat.replies}`, text, streaming: false })
  }
  for (const call of reply.calls) chat.items.push(newStep(callKey(call.id), call))
  chat.replies++
  chat.status = undefined
  if (!reply.usage) return
  const { input, output, estimated = false } = reply.usage
  const { contextWindow, parts } = reply
  chat.meter = { ...spend(chat.meter, reply), context: input + output, contextWindow, parts, estimated }
}

function spend(meter: Meter, { usage }: { usage?: Usage }): Meter {
  if (!usage) return meter
  return {
    ...meter,
    input: meter.input + usage.input,
    cached: meter.cached + usage.cached,
    output: meter.output + usage.output,
    cost: meter.cost + (usage.cost ?? 0),
    unpriced: meter.unpriced || usage.cost === undefined,
  }
}

function updateChild(chat: Chat, callId: string, event: SessionEvent): void {
  updateStep(chat, callKey(callId), (step) => ({ child: reduce(step.child ?? EMPTY_CHAT, [event]) }))
}
