import type {
  ContentBlock,
  Message,
  MessageDeltaUsage,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  RedactedThinkingBlockParam,
  StopReason,
  ThinkingBlockParam,
} from '@anthropic-ai/sdk/resources/messages'
import type { ModelEvent, ModelRequest } from '../../core/model'
import type { ToolCall } from '../../protocol/entries'
import { cutOff, filtered, type Reader, type WireReply } from '../wire'

/** A reply's blocks in their order. A call is only a place, since its id and arguments may be repaired. */
export type MessagesReplay = (
  | ThinkingBlockParam
  | RedactedThinkingBlockParam
  | { type: 'text'; text: string }
  | { type: 'call' }
)[]

const COUNTS = ['input_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens', 'output_tokens'] as const

export function readMessage(_request: ModelRequest, onEvent: (event: ModelEvent) => void): Reader {
  const blocks = new Map<number, ContentBlock>()
  const calls = new Map<number, ToolCall & { index: number; input: unknown }>()
  const said = { text: '', reasoning: '' }
  const counts: Partial<Record<(typeof COUNTS)[number], number>> = {}
  let stopReason: StopReason | null = null

  function say(type: 'text' | 'reasoning', words: string, isFirst: boolean): void {
    if (!words) return
    const delta = isFirst && said[type] ? `\n\n${words}` : words
    said[type] += delta
    onEvent({ type, delta })
  }

  /** Later counts are totals, and are null where nothing has changed. */
  function count(usage: Partial<MessageDeltaUsage> | undefined): void {
    for (const name of COUNTS) counts[name] = usage?.[name] ?? counts[name]
  }

  function start(at: number, block: ContentBlock): void {
    blocks.set(at, block)
    if (block.type === 'text') say('text', block.text, true)
    if (block.type === 'thinking') say('reasoning', block.thinking, true)
    if (block.type !== 'tool_use') return
    const { id, name, input } = block
    onEvent({ type: 'call', index: calls.size, name, delta: '' })
    calls.set(at, { index: calls.size, id, name, input, arguments: '' })
  }

  function extend(at: number, delta: RawContentBlockDelta): void {
    const [block, call] = [blocks.get(at), calls.get(at)]
    if (delta.type === 'text_delta' && block?.type === 'text') {
      say('text', delta.text, !block.text)
      block.text = (block.text ?? '') + delta.text
    } else if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
      say('reasoning', delta.thinking, !block.thinking)
      block.thinking = (block.thinking ?? '') + delta.thinking
    } else if (delta.type === 'signature_delta' && block?.type === 'thinking') {
      block.signature = delta.signature
    } else if (delta.type === 'input_json_delta' && call) {
      call.arguments += delta.partial_json
      onEvent({ type: 'call', index: call.index, name: call.name, delta: delta.partial_json })
    }
  }

  /** A whole `message` comes from a server that did not stream. */
  function push(event: RawMessageStreamEvent | Message): void {
    switch (event.type) {
      case 'message':
        for (const [at, block] of event.content.entries()) start(at, block)
        count(event.usage)
        stopReason = event.stop_reason
        break
      case 'message_start':
        count(event.message.usage)
        break
      case 'content_block_start':
        start(event.index, event.content_block)
        break
      case 'content_block_delta':
        extend(event.index, event.delta)
        break
      case 'message_delta':
        count(event.usage)
        stopReason = event.delta.stop_reason ?? stopReason
        break
      case 'message_stop':
        reader.ended = true
    }
  }

  function finish(): WireReply {
    if (!stopReason) throw cutOff()
    if (stopReason === 'refusal') throw filtered()
    const truncated = stopReason === 'max_tokens' || stopReason === 'model_context_window_exceeded'
    const replay = [...blocks.values()].flatMap(toReplay)
    const { input_tokens = 0, cache_read_input_tokens: cached = 0, cache_creation_input_tokens: written = 0 } = counts
    return {
      text: said.text,
      reasoning: said.reasoning || undefined,
      calls: [...calls.values()].map(({ id, name, input, arguments: args }) => ({
        id,
        name,
        arguments: args || JSON.stringify(input ?? {}),
      })),
      truncated,
      replay: replay.some(({ type }) => type.endsWith('thinking')) ? replay : undefined,
      // `input_tokens` is only what came after the last breakpoint.
      usage: { input: input_tokens + cached + written, cached, written, output: counts.output_tokens ?? 0 },
    }
  }

  const reader: Reader = { ended: false, push, finish }
  return reader
}

function toReplay(block: ContentBlock): MessagesReplay {
  switch (block.type) {
    case 'thinking':
      return [{ type: 'thinking', thinking: block.thinking ?? '', signature: block.signature ?? '' }]
    case 'redacted_thinking':
      return [block]
    case 'text':
      return [{ type: 'text', text: block.text ?? '' }]
    case 'tool_use':
      return [{ type: 'call' }]
    default:
      return []
  }
}
