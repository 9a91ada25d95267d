import type {
  EasyInputMessage,
  Response,
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses'
import type { ModelEvent, ModelRequest } from '../../core/model'
import { ReportedError } from '../errors'
import { cutOff, filtered, type Reader, type WireReply } from '../wire'

/** A reply's items in their order. A call is only a place, since its id and arguments may be repaired. */
export type ResponsesReplay = (ResponseReasoningItem | EasyInputMessage | { type: 'call' })[]

export function readResponse(_request: ModelRequest, onEvent: (event: ModelEvent) => void): Reader {
  /** By output index. An item is replaced when it is done, since its first copy is incomplete. */
  const items = new Map<number, ResponseOutputItem>()
  const callIndexes: number[] = []
  let reasoning = ''
  let response: Response | undefined

  function think(delta: string): void {
    reasoning += delta
    onEvent({ type: 'reasoning', delta })
  }

  function extendCall(outputIndex: number, delta: string): void {
    const item = items.get(outputIndex)
    if (item?.type !== 'function_call') return
    if (!callIndexes.includes(outputIndex)) callIndexes.push(outputIndex)
    onEvent({ type: 'call', index: callIndexes.indexOf(outputIndex), name: item.name, delta })
  }

  function push(event: ResponseStreamEvent): void {
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        onEvent({ type: 'text', delta: event.delta })
        break
      case 'response.reasoning_summary_part.added':
        if (reasoning) think('\n\n')
        break
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        think(event.delta)
        break
      case 'response.output_item.added':
        items.set(event.output_index, event.item)
        if (event.item.type === 'message' && textOf([...items.values()])) onEvent({ type: 'text', delta: '\n\n' })
        extendCall(event.output_index, '')
        break
      case 'response.function_call_arguments.delta':
        extendCall(event.output_index, event.delta)
        break
      case 'response.output_item.done':
        items.set(event.output_index, event.item)
        break
      case 'response.completed':
      case 'response.incomplete':
        response = event.response
        reader.ended = true
        break
      case 'response.failed':
        throw new ReportedError(event.response.error)
      case 'error':
        throw new ReportedError(event)
    }
  }

  function finish(): WireReply {
    if (!response) throw cutOff()
    if (response.incomplete_details?.reason === 'content_filter') throw filtered()
    const output = response.output?.length ? response.output : [...items.values()]
    const { usage } = response
    return {
      text: textOf(output),
      reasoning: reasoning || undefined,
      calls: output
        .filter((item) => item.type === 'function_call')
        .map((item) => ({ id: item.call_id, name: item.name, arguments: item.arguments })),
      truncated: response.status === 'incomplete',
      replay: output.flatMap(toReplay),
      usage: usage
        ? {
            input: usage.input_tokens,
            cached: usage.input_tokens_details?.cached_tokens ?? 0,
            written: usage.input_tokens_details?.cache_write_tokens,
            output: usage.output_tokens,
          }
        : undefined,
    }
  }

  const reader: Reader = { ended: false, push, finish }
  return reader
}

function textOf(output: ResponseOutputItem[]): string {
  const texts = output.filter((item) => item.type === 'message').map(messageText)
  return texts.filter(Boolean).join('\n\n')
}

function messageText(message: ResponseOutputMessage): string {
  return (message.content ?? []).map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join('')
}

function toReplay(item: ResponseOutputItem): ResponsesReplay {
  switch (item.type) {
    case 'reasoning':
      // Without its content an item is only an id, which a server that stores nothing cannot look up.
      return item.encrypted_content || item.content?.length ? [item] : []
    case 'message':
      return [{ type: 'message', role: 'assistant', content: messageText(item), phase: item.phase }]
    case 'function_call':
      return [{ type: 'call' }]
    default:
      return []
  }
}
