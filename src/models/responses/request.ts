import type {
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
} from 'openai/resources/responses/responses'
import type { Message } from '../../core/model'
import { callId, type Dialect, dataUrl, show } from '../dialect'
import type { Wire } from '../wire'
import { type ResponsesReplay, readResponse } from './reply'

export const responses: Wire = {
  path: '/responses',
  conversation: 'input',
  read: readResponse,

  parameters({ system, tools, cacheKey }, { model, temperature, maxTokens, effort }): Record<string, unknown> {
    return {
      model,
      stream: true,
      // Nothing is kept on the server, so reasoning travels with the conversation, encrypted.
      store: false,
      include: ['reasoning.encrypted_content'],
      reasoning: { effort, summary: 'auto' },
      prompt_cache_key: cacheKey,
      temperature,
      max_output_tokens: maxTokens,
      instructions: system,
      // Strict mode, the default, would make every optional argument required.
      tools: tools.map((tool) => ({ type: 'function', ...tool, strict: false })),
    } satisfies ResponseCreateParamsStreaming
  },

  opening: () => [],

  translate(message, replay, dialect): { items: ResponseInputItem[] } {
    if (message.role === 'assistant')
      return { items: assistant(message, replay as ResponsesReplay | undefined, dialect) }
    const { text, images } = show(message, dialect)
    const parts = [
      { type: 'input_text' as const, text },
      ...images.map((image) => ({ type: 'input_image' as const, image_url: dataUrl(image), detail: 'auto' as const })),
    ] satisfies ResponseInputContent[]
    const content = images.length > 0 ? parts : text
    if (message.role === 'user') return { items: [{ role: 'user', content }] }
    return { items: [{ type: 'function_call_output', call_id: callId(message.callId, dialect), output: content }] }
  },
}

const NAMESPACE = 'tiller'

/** A ChatGPT plan takes no temperature or output cap, and functions only inside a namespace. */
export const planResponses: Wire = {
  ...responses,

  parameters(request, { model, effort }, dialect): Record<string, unknown> {
    const { tools, ...others } = responses.parameters(request, { model, effort }, dialect)
    const namespace = { type: 'namespace', name: NAMESPACE, description: "Tools for the user's workspace.", tools }
    return { ...others, tools: request.tools.length > 0 ? [namespace] : [] }
  },

  translate(message, replay, dialect): { items: ResponseInputItem[] } {
    const items = responses.translate(message, replay, dialect).items as ResponseInputItem[]
    return { items: items.map((item) => (item.type === 'function_call' ? { ...item, namespace: NAMESPACE } : item)) }
  },
}

function assistant(
  { text, calls }: Extract<Message, { role: 'assistant' }>,
  replay: ResponsesReplay | undefined,
  dialect: Dialect,
): ResponseInputItem[] {
  const unplaced = calls.map(
    ({ id, name, arguments: args }): ResponseInputItem => ({
      type: 'function_call',
      call_id: callId(id, dialect),
      name,
      arguments: args,
    }),
  )
  const order: ResponsesReplay = replay ?? (text ? [{ type: 'message', role: 'assistant', content: text }] : [])
  const items = order.flatMap((item) => {
    if (item.type === 'call') return unplaced.splice(0, 1)
    return item.type === 'reasoning' && dialect.reasoning === 'omitted' ? [] : [item]
  })
  items.push(...unplaced)
  // Reasoning that led to nothing, as when the output limit cut it short, is refused.
  return items.slice(0, items.findLastIndex((item) => item.type !== 'reasoning') + 1)
}
