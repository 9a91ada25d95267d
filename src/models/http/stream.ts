import { createParser } from 'eventsource-parser'
import { Failure, ReportedError } from '../errors'
import { isRecord, parseJson } from '../json'
import { type Client, LONGEST_TIMER_MS } from './client'

/** Reading on to the end of a response lets its connection be used again, but is not worth a long wait. */
const LINGER_MS = 250

export interface Listener {
  /** Takes each JSON event, or the whole body of a response that was not streamed. */
  push(event: object): void
  /** Nothing more is expected. Set by the `[DONE]` marker, or by a listener that knows its last event. */
  ended: boolean
}

interface Post {
  path: string
  body: Buffer
  timeoutMs: number
  signal: AbortSignal
}

/** Posts a request and feeds the reply to the listener. Fails if the server is ever silent for `timeoutMs`. */
export async function streamEvents(client: Client, post: Post, listener: Listener): Promise<void> {
  const { path, body, timeoutMs, signal } = post
  signal.throwIfAborted()
  const controller = new AbortController()
  const cancel = (): void => controller.abort(signal.reason)
  const giveUp = (): void =>
    controller.abort(new Failure('transient', `The model sent nothing for ${timeoutMs / 1000} s.`, { retry: true }))
  let silence = setTimeout(giveUp, Math.min(timeoutMs, LONGEST_TIMER_MS))
  signal.addEventListener('abort', cancel)

  try {
    const headers = { 'content-type': 'application/json' }
    const response = await client.post(path, { body, headers, signal: controller.signal }).asResponse()
    silence.refresh()
    const parser = parserFor(response.headers.get('content-type') ?? '', listener)
    const decoder = new TextDecoder()
    for await (const bytes of response.body ?? []) {
      if (listener.ended) continue
      parser.feed(decoder.decode(bytes, { stream: true }))
      controller.signal.throwIfAborted()
      if (listener.ended) {
        clearTimeout(silence)
        silence = setTimeout(giveUp, LINGER_MS)
      } else silence.refresh()
    }
    parser.close()
  } catch (error) {
    controller.abort(error)
    if (signal.aborted || !listener.ended) throw controller.signal.reason
  } finally {
    clearTimeout(silence)
    signal.removeEventListener('abort', cancel)
  }
}

interface Parser {
  feed(text: string): void
  close(): void
}

function parserFor(contentType: string, listener: Listener): Parser {
  if (contentType.includes('html')) {
    throw new Failure('rejected', 'The server answered with a web page. Check the base URL: most end in /v1.')
  }

  function deliver(data: string): void {
    if (listener.ended || data.trim() === '') return
    if (data.startsWith('[DONE]')) {
      listener.ended = true
      return
    }
    const event = parseJson(data)
    if (!isRecord(event)) throw new Failure('transient', 'The reply was garbled or cut off.', { retry: true })
    if (event.error || event.object === 'error') throw new ReportedError(event)
    listener.push(event)
  }

  // Lines that are not part of an event: a body that was not streamed, or an error written in mid-stream.
  let stray = ''
  const events = createParser({
    onEvent({ event, data }) {
      if (event === 'error') throw new ReportedError(parseJson(data) ?? data)
      if (event !== 'ping') deliver(data)
    },
    onError({ field, value, line = '' }) {
      if (field === 'error') throw new ReportedError(parseJson(value ?? '') ?? value)
      stray += line
    },
  })
  return {
    feed: events.feed,
    close(): void {
      // Some servers close without the blank line that ends the last event.
      events.feed('\n\n')
      if (stray.startsWith('{')) deliver(stray)
    },
  }
}
