import { once } from 'node:events'
import { onTestFinished } from 'vitest'
import type { Message, ModelEvent, ModelRequest, Reply } from '../../../src/core/model'
import { createModel, type ModelOptions } from '../../../src/models/model'
import { chunk, frame, MODEL, sendJson, startMockModel, startStream } from '../../support/mock-model'

export const TOOLS = [
  {
    name: 'read_file',
    description: 'Reads a file.',
    parameters: { type: 'object', properties: { file_path: { type: 'string' }, limit: { type: 'integer' } } },
  },
  {
    name: 'bash',
    description: 'Runs a command.',
    parameters: { type: 'object', properties: { command: { type: 'string' } } },
  },
]
export const PNG = { mediaType: 'image/png', data: 'iVBORw0KGgo=' }
export const DONE = frame('[DONE]')
export const STOP = chunk({}, 'stop') + DONE

export const user = (text: string, ...images): Message => ({ role: 'user', text, images })
export const result = (callId: string, text: string, ...images): Message => ({ role: 'tool', callId, text, images })

/** The message that a reply becomes after it has been saved and loaded. */
export const saved = ({ text, calls, replay }: Reply): Message =>
  JSON.parse(JSON.stringify({ role: 'assistant', text, calls, replay }))

/** A script step that streams exactly these bytes. */
export const raw = (bytes: string) => (_body, response) => void startStream(response).end(bytes)

/** A script step that answers with an HTTP error. A string becomes the error's message. */
export const refuse = (status: number, error: string | object, headers?) => (_body, response) =>
  void sendJson(response, status, typeof error === 'string' ? { error: { message: error } } : error, headers)

/** A client for a model, which records the events of all its requests. */
export function connect(options: Partial<ModelOptions> & { baseUrl: string }) {
  const model = createModel({ model: MODEL, timeoutMs: 20_000, retryDelayMs: 1, ...options })
  const events: ModelEvent[] = []

  function ask(
    messages = [user('Hello')],
    { signal = new AbortController().signal, onEvent, ...request }: Partial<ModelRequest> & Asking = {},
  ) {
    return model.complete(
      { system: 'Be brief.', tools: TOOLS, messages, cacheKey: 'chat-1', ...request },
      signal,
      (event) => {
        events.push(event)
        onEvent?.(event)
      },
    )
  }

  const seen = (type: ModelEvent['type']) => events.filter((event) => event.type === type)
  const streamed = (type: ModelEvent['type']) =>
    seen(type)
      .map((event) => event.delta)
      .join('')
  return { model, ask, events, seen, streamed }
}

interface Asking {
  signal?: AbortSignal
  onEvent?(event: ModelEvent): void
}

export async function serve(script = [], serverOptions?) {
  const server = await startMockModel(script, serverOptions)
  onTestFinished(server.close)
  return server
}

/** A scripted server, and a client for it. */
export async function setup(script = [], options: Partial<ModelOptions> = {}, serverOptions?) {
  const server = await serve(script, serverOptions)
  return { ...server, ...connect({ baseUrl: server.baseUrl, ...options }) }
}

/** Starts a server of the test's own on loopback, and returns its port. */
export async function listen(server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return server.address().port
}

/** The base URL of a server that has stopped. */
export async function stoppedServer(): Promise<string> {
  const server = await startMockModel()
  server.close()
  return server.baseUrl
}
