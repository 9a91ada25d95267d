import type { ModelEvent, ModelRequest } from '../../core/model'
import type { Reported } from '../cost'
import { Failure } from '../errors'
import { cutOff, filtered, type Reader, type WireReply } from '../wire'
import { addFragment, type Fragment, hasWholeArguments, type PartialCall } from './calls'
import { endsInCall, recoverCalls } from './text-calls'
import { splitThinkTags } from './think-tags'

/** One block of OpenRouter's structured reasoning, or a piece of one. */
interface ReasoningDetail {
  type?: string
  index?: number
  text?: string
  summary?: string
  signature?: string | null
}

interface ReasoningFields {
  reasoning_content?: string | null
  reasoning?: string | null
  reasoning_details?: ReasoningDetail[] | null
}

export interface ChatReplay {
  fields?: ReasoningFields
  /** Reasoning that came in `<think>` tags. */
  tagged?: string
  /** By position, because a call's id may be replaced. */
  callExtras?: unknown[]
}

interface Delta extends ReasoningFields {
  content?: string | { text?: string }[] | null
  refusal?: string | null
  tool_calls?: Fragment[] | null
}

interface Chunk {
  /** `message` comes from a server that did not stream. */
  choices?: { delta?: Delta | null; message?: Delta; finish_reason?: string | null }[] | null
  usage?: {
    prompt_tokens?: number
    completion_tokens?: number
    total_tokens?: number
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null
    prompt_cache_hit_tokens?: number
    cost?: unknown
    is_byok?: boolean
    cost_details?: { upstream_inference_cost?: number | null } | null
  } | null
}

const UNRUN_CALL =
  'The model wrote a tool call as text, so it was not run. The model or its server may not support tool calls.'

export function readChat({ tools }: ModelRequest, onEvent: (event: ModelEvent) => void): Reader {
  const said = { text: '', reasoning: '' }
  const fields: ReasoningFields = {}
  const calls: PartialCall[] = []
  let tagged = ''
  let finishReason: string | undefined
  let usage: Reported | undefined

  function say(type: 'text' | 'reasoning', delta: string): void {
    said[type] += delta
    onEvent({ type, delta })
  }

  const content = splitThinkTags((type, delta) => {
    if (type === 'reasoning') tagged += delta
    say(type, delta)
  })

  function push(chunk: Chunk): void {
    if (chunk.usage) usage = toUsage(chunk.usage)
    const choice = chunk.choices?.[0]
    finishReason = choice?.finish_reason || finishReason
    const delta = choice?.delta ?? choice?.message ?? {}
    addReasoning(fields, delta)
    const reasoning = delta.reasoning_content || delta.reasoning
    if (reasoning) say('reasoning', reasoning)
    const text = Array.isArray(delta.content) ? delta.content.map((part) => part.text).join('') : delta.content
    content.push(text || delta.refusal || '')
    for (const fragment of delta.tool_calls ?? []) {
      const { call, delta } = addFragment(calls, fragment)
      onEvent({ type: 'call', index: calls.indexOf(call), name: call.name, delta })
    }
  }

  function finish(): WireReply {
    content.flush()
    // Without a finish reason, only the end marker after something whole shows that nothing was lost.
    const whole = calls.length > 0 ? calls.every(hasWholeArguments) : said.text !== ''
    if (!finishReason && !(reader.ended && whole)) throw cutOff()
    if (finishReason === 'content_filter') throw filtered()
    if (finishReason === 'error' || finishReason === 'insufficient_system_resource') {
      throw new Failure('transient', `The server broke off its reply (${finishReason}).`, { retry: true })
    }

    const truncated = finishReason === 'length'
    const plain = calls.length === 0 && !truncated
    const recovered = plain ? recoverCalls(said.text, tools) : []
    if (plain && recovered.length === 0 && endsInCall(said.text, tools)) onEvent({ type: 'warning', text: UNRUN_CALL })

    const replay: ChatReplay = {
      ...(Object.keys(fields).length > 0 && { fields }),
      ...(tagged && { tagged }),
      ...(calls.some((call) => call.extra) && { callExtras: calls.map((call) => call.extra ?? null) }),
    }
    return {
      text: recovered.length > 0 ? '' : said.text,
      reasoning: said.reasoning.trim() || undefined,
      calls: [...calls, ...recovered].map((call) => ({ id: call.id, name: call.name, arguments: call.arguments })),
      truncated,
      replay: Object.keys(replay).length > 0 ? replay : undefined,
      usage,
    }
  }

  const reader: Reader = { ended: false, push, finish }
  return reader
}

function addReasoning(fields: ReasoningFields, delta: Delta): void {
  for (const name of ['reasoning_content', 'reasoning'] as const) {
    // Even an empty field is kept: DeepSeek wants it back.
    if (typeof delta[name] === 'string') fields[name] = (fields[name] ?? '') + delta[name]
  }
  for (const piece of delta.reasoning_details ?? []) {
    fields.reasoning_details ??= []
    const last = fields.reasoning_details.at(-1)
    // A signature covers a whole block, so the pieces of one are put together again.
    const key = piece.type === 'reasoning.summary' ? 'summary' : 'text'
    const continues = last && last.type === piece.type && last.index === piece.index && !last.signature
    if (continues && piece.type !== 'reasoning.encrypted') {
      Object.assign(last, piece, { [key]: (last[key] ?? '') + (piece[key] ?? '') })
    } else fields.reasoning_details.push(piece)
  }
}

function toUsage(usage: NonNullable<Chunk['usage']>): Reported {
  // With the user's own key for a provider, OpenRouter's `cost` is only its fee.
  const upstream = (usage.is_byok && usage.cost_details?.upstream_inference_cost) || 0
  return {
    input: usage.prompt_tokens ?? 0,
    cached: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    written: usage.prompt_tokens_details?.cache_write_tokens,
    // Gemini bills thinking as output, but counts it only in the total.
    output: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - (usage.prompt_tokens ?? Infinity)),
    cost: typeof usage.cost === 'number' ? usage.cost + upstream : undefined,
  }
}
