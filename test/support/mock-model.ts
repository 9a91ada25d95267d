import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

export const MODEL = 'mock-model'

export const frame = (data) => `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`
export const chunk = (delta, finish_reason = null) => frame({ choices: [{ index: 0, delta, finish_reason }] })
export const startStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' })

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
}

/** A reply that makes one tool call. */
export const call = (name, args) => ({ calls: [{ name, args }] })

/**
 * A Chat Completions server on loopback that plays a script, one step for each request. A step is
 * - a string, for a plain answer;
 * - `{ text?, reasoning?, calls?: [{ name, args, id? }], finish?, usage? }`, where string `args` are sent verbatim;
 * - or `(body, response, request) => step`, which returns nothing if it answers by itself.
 *
 * `script` stays live, so a test may push more steps. `routes` maps a path to the JSON that a GET receives.
 */
export async function startMockModel(script = [], { contextWindow = 128_000, routes = {}, apiKey } = {}) {
  const requests = []
  const pages = { '/v1/models': { data: [{ id: MODEL, context_length: contextWindow }] }, ...routes }
  let calls = 0

  function play(step, body, response) {
    const reply = typeof step === 'string' ? { text: step } : step
    const toolCalls = reply.calls?.map(({ name, args, id = `call_${++calls}` }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
    }))
    const input = Math.ceil(JSON.stringify([body.tools, body.messages]).length / 4)
    const usage = 'usage' in reply ? reply.usage : { prompt_tokens: input, completion_tokens: 10 }
    startStream(response).end(
      chunk({ role: 'assistant', content: reply.text, reasoning_content: reply.reasoning, tool_calls: toolCalls }) +
        chunk({}, reply.finish ?? (toolCalls ? 'tool_calls' : 'stop')) +
        frame({ choices: [], usage }) +
        frame('[DONE]'),
    )
  }

  const server = createServer({ noDelay: true }, async (request, response) => {
    if (apiKey && request.headers.authorization !== `Bearer ${apiKey}`) {
      return sendJson(response, 401, { error: { message: 'Incorrect API key provided.' } })
    }
    if (request.method === 'GET') {
      const page = pages[request.url]
      return page ? sendJson(response, 200, page) : sendJson(response, 404, { error: { message: 'Not found' } })
    }
    const body = JSON.parse(await text(request))
    requests.push(body)
    const next = script.shift()
    if (next === undefined) return sendJson(response, 400, { error: { message: 'The script has run out.' } })
    const step = typeof next === 'function' ? await next(body, response, request) : next
    if (step !== undefined && !response.headersSent) play(step, body, response)
  })
  const connections = []
  server.on('connection', ({ remotePort }) => connections.push(remotePort))
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    script,
    requests,
    connections,
    close: () => server.close().closeAllConnections(),
  }
}
