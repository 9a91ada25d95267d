/** Scripted models for the Codex and Claude Code CLIs, each behind its own wire format on loopback. */
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { sendJson, startStream } from './mock-model'

let ids = 0

const sendEvents = (response, events) =>
  startStream(response).end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''))

function codexItem(step) {
  const call_id = `call_${++ids}`
  const patch = (body) => ({
    type: 'custom_tool_call',
    call_id,
    name: 'apply_patch',
    input: `*** Begin Patch\n${body}\n*** End Patch\n`,
  })
  if (step.edit) return patch(`*** Update File: ${step.edit}\n@@\n-${step.from}\n+${step.to}`)
  if (step.create) return patch(`*** Add File: ${step.create}\n+${step.line}`)
  if (step.run) {
    const args = JSON.stringify({ cmd: step.run, login: false, yield_time_ms: 30_000 })
    return { type: 'function_call', call_id, name: 'exec_command', arguments: args }
  }
  return { type: 'message', role: 'assistant', id: `msg_${ids}`, content: [{ type: 'output_text', text: step }] }
}

export function playCodex(step, response) {
  const id = `resp_${++ids}`
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 }
  sendEvents(response, [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: codexItem(step) },
    { type: 'response.completed', response: { id, usage } },
  ])
}

function claudeCall(step) {
  if (step.edit) return ['Edit', { file_path: step.edit, old_string: step.from, new_string: step.to }]
  if (step.create) return ['Write', { file_path: step.create, content: `${step.line}\n` }]
  if (step.read) return ['Read', { file_path: step.read }]
  if (step.run) return ['Bash', { command: step.run }]
  return [step.tool, step.input]
}

export function playClaude(step, response) {
  const [name, input] = claudeCall(step)
  const [content_block, delta] = name
    ? [
        { type: 'tool_use', id: `toolu_${++ids}`, name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: step },
      ]
  const usage = { input_tokens: 100, output_tokens: 10 }
  const message = { id: `msg_${++ids}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage }
  sendEvents(response, [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ])
}

/**
 * Plays one step for each request. A step is
 * - a string, for a plain answer;
 * - `{ run }`, `{ create, line }` or `{ edit, from, to }`, where `from` is a whole line;
 * - for Claude Code only, `{ read }`, which must come before an edit, or `{ tool, input }`;
 * - `{ status }`, which fails this request and every later one;
 * - or `(body) => step`, which may wait.
 */
export async function startMock(play, script) {
  const requests = []
  const server = createServer(async (request, response) => {
    const fail = (status, message) => sendJson(response, status, { type: 'error', error: { type: 'mock', message } })
    if (request.method !== 'POST' || !/^\/v1\/(responses|messages)(\?|$)/.test(request.url))
      return fail(404, 'No page.')
    const body = JSON.parse(await text(request))
    requests.push(body)
    if (script[0]?.status) return fail(script[0].status, 'The mock refuses.')
    const next = script.shift()
    if (next === undefined) return fail(400, 'The script has run out.')
    play(typeof next === 'function' ? await next(body) : next, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    script,
    requests,
    close: () => server.close().closeAllConnections(),
  }
}
