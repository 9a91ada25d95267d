import type { Model, ModelEvent, ModelRequest, Reply } from '../core/model'
import type { Price } from '../core/settings/models'
import { bodyWriter } from './body'
import { chatCompletions } from './chat/request'
import { withCost } from './cost'
import { adapt, type Dialect, STANDARD } from './dialect'
import { Failure } from './errors'
import { authorized } from './http/authorized'
import { apiOf, type Client, createClient, type Endpoint } from './http/client'
import { streamEvents } from './http/stream'
import { messages } from './messages/request'
import { planResponses, responses } from './responses/request'
import { withRetries } from './retry'
import { findWindow, type Window } from './window'
import type { Settings, Wire, WireReply } from './wire'

export interface ModelOptions extends Endpoint, Settings {
  /** The longest silence to bear, before a reply or in the middle of one. */
  timeoutMs: number
  contextWindow?: number
  price?: Price
  /** Whether a model gets its own reasoning back. True by default. */
  replayReasoning?: boolean
  /** The first wait before a retry. */
  retryDelayMs?: number
}

export function wireFor(endpoint: Endpoint): Wire {
  if (endpoint.credential?.kind === 'chatgpt') return planResponses
  return { chat: chatCompletions, responses, messages }[apiOf(endpoint)]
}

export function createModel(options: ModelOptions): Model {
  const { model, baseUrl, timeoutMs, replayReasoning = true, retryDelayMs = 1000 } = options
  const wire = wireFor(options)
  // Signed reasoning is good only for the model that wrote it, even behind one URL. A URL's password is not stored.
  const origin = `${model} at ${baseUrl.replace(/[^/]*@|\/+$/g, '')}${wire.path}`
  const writeBody = bodyWriter(wire, options, origin)
  let known: Dialect = replayReasoning ? STANDARD : { ...STANDARD, reasoning: 'omitted' }
  let last: { apiKey?: string; client: Client } | undefined
  let window: Promise<Window> | undefined
  let windowSettled = true

  async function clientFor(keyed: Endpoint): Promise<Client> {
    if (!last || last.apiKey !== keyed.apiKey) last = { apiKey: keyed.apiKey, client: await createClient(keyed) }
    return last.client
  }

  /** Sends a request, and sends it again without whatever the server says that it will not take. */
  async function negotiate(
    request: ModelRequest,
    signal: AbortSignal,
    onEvent: (event: ModelEvent) => void,
  ): Promise<WireReply> {
    const warnings: string[] = []
    for (let dialect = known; ; ) {
      const { bytes, parameters } = writeBody(request, dialect)
      let streamed = false
      const reader = wire.read(request, (event) => {
        streamed = true
        onEvent(event)
      })
      try {
        const reply = await authorized(options, signal, async (keyed) => {
          await streamEvents(await clientFor(keyed), { path: wire.path, body: bytes, timeoutMs, signal }, reader)
          return reader.finish()
        })
        // Only now is it clear that the changes were what the server wanted.
        known = dialect
        for (const text of warnings) onEvent({ type: 'warning', text })
        return reply
      } catch (failure) {
        signal.throwIfAborted()
        const complaint = failure instanceof Failure && !streamed && failure.details.complaint
        const sent = { parameters, messages: request.messages }
        const adapted =
          complaint && (wire.adapt?.(dialect, complaint, sent) ?? adapt(dialect, complaint, sent, wire.required))
        if (!adapted) throw failure
        dialect = adapted.dialect
        if (adapted.warning) warnings.push(adapted.warning)
      }
    }
  }

  return {
    name: model,

    async contextWindow(): Promise<number | undefined> {
      if (options.contextWindow) return options.contextWindow
      window ??= findWindow(options, model)
      const { tokens, settled } = await window
      windowSettled = settled
      return tokens
    },

    async complete(request, signal, onEvent): Promise<Reply> {
      const send = (): Promise<WireReply> => negotiate(request, signal, onEvent)
      const { replay, usage, ...reply } = await withRetries(send, retryDelayMs, signal, onEvent)
      if (!windowSettled) window = undefined
      return {
        ...reply,
        replay: replay === undefined ? undefined : { origin, data: replay },
        usage: usage && (await withCost(usage, options)),
      }
    },
  }
}
