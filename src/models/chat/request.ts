import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions'
import type { Message } from '../../core/model'
import type { Image } from '../../protocol/entries'
import { callId, type Dialect, dataUrl, show } from '../dialect'
import { BREAKPOINT } from '../messages/turns'
import type { Settings, Translation, Wire } from '../wire'
import { type ChatReplay, readChat } from './reply'

/** What Google says to send for a step's first call, if Gemini did not make it. */
const NOT_SIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } }

export const chatCompletions: Wire = {
  path: '/chat/completions',
  conversation: 'messages',
  read: readChat,

  parameters({ tools }, settings, dialect): Record<string, unknown> {
    const { model, temperature, maxTokens, like } = settings
    return {
      model,
      stream: true,
      stream_options: { include_usage: true },
      temperature,
      // The older name comes first, because servers that do not know the newer one ignore it silently.
      [dialect.without.includes('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
      ...effortOf(settings),
      // Claude caches nothing unasked, and OpenRouter passes this on.
      ...(like?.reseller && model.startsWith('anthropic/') && tools.length > 0 && BREAKPOINT),
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
    } satisfies Omit<ChatCompletionCreateParamsStreaming, 'messages'>
  },

  opening: ({ system }) => (system ? [{ role: 'system', content: system }] : []),

  translate(message, replay, dialect): Translation {
    if (message.role === 'assistant') return { items: assistant(message, (replay ?? {}) as ChatReplay, dialect) }
    const { text, images } = show(message, dialect)
    if (message.role === 'user') return { items: [user(text, images)] }
    return {
      items: [{ role: 'tool', tool_call_id: callId(message.callId, dialect), content: text }],
      // A tool message holds only text.
      afterResults: images.length > 0 ? [user(`From the result of call ${message.callId}:`, images)] : [],
    }
  },
}

function effortOf({ effort, like }: Settings): object {
  if (!effort) return {}
  const by = like?.effortBy ?? ['reasoning_effort']
  const isSwitchedOff = effort === 'none' && by.includes('thinking')
  return {
    ...(by.includes('thinking') && { thinking: { type: isSwitchedOff ? 'disabled' : 'enabled' } }),
    ...(by.includes('reasoning_effort') && !isSwitchedOff && { reasoning_effort: effort }),
    ...(by.includes('reasoning') && { reasoning: { effort } }),
  }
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
    id: callId(id, dialect),
    type: 'function' as const,
    function: { name, arguments: args },
    extra_content: replay.callExtras?.[index] ?? (dialect.signsCalls && index === 0 ? NOT_SIGNED : undefined),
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
