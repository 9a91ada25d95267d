/** Decides how far a provider's token counts can be believed. */
import type { Usage } from '../protocol/entries'
import type { ModelRequest, Reply } from './model'
import { messageTokens, requestTokens, textTokens } from './tokens'

export function believableUsage(request: ModelRequest, reply: Reply, contextWindow = Number.POSITIVE_INFINITY): Usage {
  const { usage } = reply
  const input = requestTokens(request)
  // A count above the window is believed if the request really is that large: the window may be understated.
  if (usage && usage.input > 0 && usage.input <= Math.max(contextWindow, input * 2)) return usage
  const output = messageTokens({ role: 'assistant', ...reply, replay: undefined }) + textTokens(reply.reasoning ?? '')
  return { input, cached: 0, output, estimated: true }
}

/**
 * Some local servers drop the start of a prompt that does not fit, and say nothing. The sign is a count
 * below what any tokenizer gives: none averages seven bytes a token once runs of one character are set aside.
 */
export function wasTruncated(request: ModelRequest, usage: Usage): boolean {
  if (usage.estimated || usage.input < 256 || usage.input * 7 > requestTokens(request) * 3) return false
  const dense = request.messages.reduce((sum, { text }) => sum + text.replace(/(.)\1+/gs, '$1').length, 0)
  return usage.input * 7 < dense + request.system.length
}
