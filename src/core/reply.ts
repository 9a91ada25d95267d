/** One request to the model: streams the reply out as deltas, and records it. */
import { randomUUID } from 'node:crypto'
import { addAbortListener } from 'node:events'
import type { AssistantEntry, ToolCall } from '../protocol/entries'
import type { Delta } from '../protocol/events'
import { limitOf, noteLimit, statedWindow } from './context/space'
import { showDrafts } from './drafts'
import type { Paused } from './feature'
import type { ModelEvent, ModelRequest, Reply } from './model'
import { plural } from './text'
import type { Turn } from './thread'
import { requestParts } from './tokens'
import { describeCall, parseArguments } from './toolbox'
import { believableUsage, wasTruncated } from './usage'

export async function requestReply(turn: Turn): Promise<AssistantEntry> {
  const model = turn.model()
  const request = { ...turn.conversation.request, cacheKey: turn.log.id }
  turn.emit({ type: 'status', text: `Waiting for ${model.name}` })
  const reply = await stream(turn, request)
  // A reply that has arrived is recorded even if the user stops the turn at this moment.
  const stated = await statedWindow({ ...turn, model: () => model }).catch(() => undefined)
  const usage = believableUsage(request, reply, stated)
  const contextWindow = limitOf(turn) ?? stated
  const { text, reasoning, replay, truncated } = reply
  const said = { text, reasoning, calls: identify(turn, reply.calls), replay, truncated: truncated || undefined }
  const entry: AssistantEntry = {
    type: 'assistant',
    model: model.name,
    ...said,
    usage,
    contextWindow,
    parts: requestParts(request),
  }
  turn.emit(entry)
  if (wasTruncated(request, usage)) {
    noteLimit(turn, usage.input)
    const text =
      `The server read only ${plural(usage.input, 'token')} of a longer request, so the model missed part of the chat. ` +
      'Tiller will now send less. To give it more, raise the context length (for Ollama, set OLLAMA_CONTEXT_LENGTH and restart it).'
    turn.emit({ type: 'notice', level: 'warning', text })
  }
  return entry
}

export function retryStatus({ reason, attempt, attempts, delayMs }: Extract<ModelEvent, { type: 'retry' }>): Delta {
  return { type: 'status', text: `${reason} Trying again (${attempt} of ${attempts})`, until: Date.now() + delayMs }
}

async function stream(turn: Turn, request: ModelRequest): Promise<Reply> {
  const model = turn.model()
  const drafts = showDrafts(turn)
  // With `AbortSignal.any`, Node 20 would keep a trace of every request for as long as the turn lasts.
  const stopper = new AbortController()
  const stopping = addAbortListener(turn.signal, () => stopper.abort(turn.signal.reason))
  let paused: Paused | undefined
  const watchers = turn.features.flatMap((feature) => feature.watchReply?.(turn) ?? [])
  let partial = { text: '', reasoning: '' }

  function forward(event: ModelEvent): void {
    if (event.type === 'call') drafts.add(event)
    else if (event.type === 'warning') turn.emit({ type: 'notice', level: 'warning', text: event.text })
    else if (event.type === 'retry') {
      partial = { text: '', reasoning: '' }
      drafts.clear()
      turn.emit({ type: 'discard' })
      turn.emit(retryStatus(event))
    } else {
      partial[event.type] += event.delta
      turn.emit(event)
      paused ??= watchers.map((watch) => watch(event.type, event.delta)).find(Boolean)
      if (paused) stopper.abort(paused)
    }
  }

  try {
    // Finding the window can take a request of its own, so it starts now and is awaited afterwards.
    void model.contextWindow()
    const reply = await model.complete(request, stopper.signal, forward)
    if (paused) throw paused
    return reply
  } catch (error) {
    // What the user has already read stays in the chat. Half-received calls do not.
    if (partial.text || partial.reasoning) turn.emit({ type: 'assistant', model: model.name, ...partial, calls: [] })
    throw error
  } finally {
    stopping[Symbol.dispose]()
    drafts.clear()
  }
}

/** Labels the calls and makes their ids unique. An id is replaced only if it must be, as some models rely on theirs. */
function identify({ conversation, toolbox, workspace }: Turn, calls: ToolCall[]): AssistantEntry['calls'] {
  const taken = new Set<string>()
  return calls.map((call) => {
    const usable = call.id && !taken.has(call.id) && !conversation.callIds.has(call.id)
    const id = usable ? call.id : `call_${randomUUID().replaceAll('-', '').slice(0, 20)}`
    taken.add(id)
    const { label } = describeCall(toolbox, workspace.roots, call.name, parseArguments(call.arguments))
    return { ...call, id, label }
  })
}
