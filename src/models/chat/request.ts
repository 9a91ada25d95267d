import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions'
import type { Message } from '../../core/model'
import type { Image } from '../../protocol/entries'
import { type Dialect, dataUrl, show } from '../dialect'
import type { Translation, Wire } from '../wire'
import { type ChatReplay, readChat } from './reply'

export const chatCompletions: Wire = {
  path: '/chat/completions',
  conversation: 'messages',
  read: readChat,

  parameters({ tools }, { model, temperature, maxTokens }, dialect): Record<string, unknown> {
    return {
      model,
      stream: true,
      stream_options: { include_usage: true },
      temperature,
      // The older name comes first, because servers that do not know the newer one ignore it silently.
      [dialect.without.includes('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    } satisfies Omit<ChatCompletionCreateParamsStreaming, 'messages'>
  },

  opening: ({ system }) => (system ? [{ role: 'system', content: system }] : []),

  translate(message, replay, dialect): Translation {
    if (message.role === 'assistant') return { items: assistant(message, (replay ?? {}) as ChatReplay, dialect) }
    const { text, images } = show(message, dialect)
    if (message.role === 'user') return { items: [user(text, images)] }
    return {
      items: [{ role: 'tool', tool_call_id: message.callId, content: text }],
      // A tool message holds only text.
      afterResults: images.length > 0 ? [user(`From the result of call ${message.callId}:`, images)] : [],
    }
  },
}

function user(text: string, images: Image[]): ChatCompletionMessageParam {
  if (images.length === 0) return { role: 'user', content: text }
  const parts = images.map(
    (image): ChatCompletionContentPart => ({ type: 'image_url', image_url: { url: dataUrl(image) } }),
  )
  return { role: 'user', content: text ? [{ type: 'text', text }, ...parts] : parts }
}

function assistant(
  { text, calls }: Extract<Message, { role: 'assistant' }>,
  replay: ChatReplay,
  dialect: Dialect,
): ChatCompletionMessageParam[] {
  if (!text && calls.length === 0) return []
  const { fields, tagged } = dialect.reasoning === 'omitted' ? ({} as ChatReplay) : replay
  const toolCalls = calls.map(({ id, name, arguments: args }, index) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: args },
    extra_content: replay.callExtras?.[index] ?? undefined,
  }))
  return [
    {
      role: 'assistant',
      content: tagged ? `<think>${tagged}</think>\n\n${text}` : text || null,
      ...(dialect.reasoning === 'required' && { reasoning_content: ' ' }),
      ...fields,
      tool_calls: calls.length > 0 ? toolCalls : undefined,
    },
  ]
}
