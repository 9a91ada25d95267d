import type {
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  TextBlockParam,
  ThinkingConfigParam,
  Tool,
} from '@anthropic-ai/sdk/resources/messages'
import type { Message } from '../../core/model'
import type { Effort } from '../../core/settings/models'
import { type Dialect, plainId, show } from '../dialect'
import { isRecord, parseJson } from '../json'
import type { Wire } from '../wire'
import { adaptMessages, DEFAULT_MAX_TOKENS } from './refusals'
import { type MessagesReplay, readMessage } from './reply'
import { BREAKPOINT, intoTurns, isWorthCaching } from './turns'

const BUDGETS = { low: 2048, medium: 8192, high: 16_384, xhigh: 24_576 }
const LEAST_BUDGET = 1024

/** Anthropic's API. An item is a content block, and `intoTurns` puts those into messages. */
export const messages: Wire = {
  path: '/messages',
  conversation: 'messages',
  required: ['max_tokens'],
  read: readMessage,
  adapt: adaptMessages,
  arrange: intoTurns,

  parameters(
    request,
    { model, temperature, maxTokens = DEFAULT_MAX_TOKENS, effort },
    dialect,
  ): Record<string, unknown> {
    const { system, tools } = request
    const cap = Math.min(maxTokens, dialect.mostTokens ?? maxTokens)
    const thinking = effort && thinkingOf(effort, cap, dialect)
    return {
      model,
      stream: true,
      max_tokens: cap,
      temperature,
      thinking,
      output_config: thinking?.type === 'adaptive' && effort !== 'none' ? { effort } : undefined,
      tools:
        tools.length > 0
          ? tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters as Tool.InputSchema }))
          : undefined,
      // This breakpoint covers the tools too, and outlasts a compaction.
      system: system ? [{ type: 'text', text: system, ...(isWorthCaching(request) && BREAKPOINT) }] : undefined,
    } satisfies Omit<MessageCreateParamsStreaming, 'messages'> & { temperature?: number }
  },

  opening: () => [],

  translate(message, replay, dialect): { items: ContentBlockParam[] } {
    if (message.role === 'assistant')
      return { items: assistant(message, replay as MessagesReplay | undefined, dialect) }
    const { text, images } = show(message, dialect)
    const pictures = images.map(
      ({ mediaType, data }) =>
        ({ type: 'image', source: { type: 'base64', media_type: mediaType, data } }) as ImageBlockParam,
    )
    const blocks = [...textBlock(text), ...pictures]
    if (message.role === 'user') return { items: blocks.length > 0 ? blocks : textBlock('(empty)') }
    const content = pictures.length > 0 ? blocks : text
    return { items: [{ type: 'tool_result', tool_use_id: idOf(message.callId), content }] }
  },
}

function thinkingOf(effort: Effort, cap: number, { budgetsThinking }: Dialect): ThinkingConfigParam | undefined {
  if (effort === 'none') return { type: 'disabled' }
  if (!budgetsThinking) return { type: 'adaptive', display: 'summarized' }
  // The budget is part of the cap, and must leave room for the answer.
  const budget = Math.min(BUDGETS[effort], Math.floor(cap * 0.8))
  return budget < LEAST_BUDGET ? undefined : { type: 'enabled', budget_tokens: budget }
}

/** A blank block is refused. */
const textBlock = (text: string): TextBlockParam[] => (text.trim() ? [{ type: 'text', text }] : [])

/** Other providers' ids, such as `functions.read:0`, are refused. */
const idOf = (id: string): string => (/^[\w-]+$/.test(id) ? id : plainId(id))

function assistant(
  { text, calls }: Extract<Message, { role: 'assistant' }>,
  replay: MessagesReplay | undefined,
  dialect: Dialect,
): ContentBlockParam[] {
  const unplaced = calls.map(({ id, name, arguments: args }): ContentBlockParam => {
    const input = parseJson(args)
    return { type: 'tool_use', id: idOf(id), name, input: isRecord(input) ? input : {} }
  })
  const thinks = dialect.reasoning !== 'omitted' && !dialect.unbound?.has(replay)
  const blocks = (replay ?? [{ type: 'text', text }]).flatMap((block): ContentBlockParam[] => {
    if (block.type === 'call') return unplaced.splice(0, 1)
    if (block.type === 'text') return textBlock(block.text)
    return thinks ? [block] : []
  })
  blocks.push(...unplaced)
  // A message may not end in thinking, as it does when the output limit cut it short.
  return blocks.slice(0, blocks.findLastIndex(({ type }) => type === 'text' || type === 'tool_use') + 1)
}
