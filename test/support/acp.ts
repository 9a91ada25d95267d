/** An editor, played with the SDK's own client. Its buffers are a map, and its terminals are real processes. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { Readable, Writable } from 'node:stream'
import { client, ndJsonStream } from '@agentclientprotocol/sdk'
import { onTestFinished } from 'vitest'
import { tempProject, writeFiles } from './files'
import { MODEL, startMockModel } from './mock-model'

export const KEY = 'sk-dummy-0123456789abcdef'
export const EVERYTHING = { fs: { readTextFile: true, writeTextFile: true }, terminal: true }

/** Like many editors, it knows only UTF-8 and LF, and its kill reaches only the process that it started. */
export function mockEditor(env) {
  const editor = {
    ...{ buffers: new Map(), written: [], terminals: [], updates: [], asked: [] },
    /** For each permission request, an option's id, or a function that gives the outcome. */
    answers: [],
  }
  const terminal = ({ terminalId }) => editor.terminals[terminalId]
  const app = client({ name: 'mock' })
    .onNotification('session/update', ({ params }) => void editor.updates.push(params.update))
    .onRequest('session/request_permission', async ({ params }) => {
      editor.asked.push(params)
      const answer = editor.answers.shift()
      return { outcome: typeof answer === 'function' ? await answer() : { outcome: 'selected', optionId: answer } }
    })
    .onRequest('fs/read_text_file', ({ params: { path } }) => ({
      content:
        editor.buffers.get(path) ??
        readFileSync(path, 'utf8')
          .replace(/^\ufeff/, '')
          .replaceAll('\r\n', '\n'),
    }))
    .onRequest('fs/write_text_file', ({ params: { path, content } }) => {
      writeFileSync(path, content.replaceAll('\r\n', '\n'))
      editor.written.push(path)
      editor.buffers.delete(path)
    })
    .onRequest('terminal/create', ({ params }) => {
      const added = Object.fromEntries(params.env.map(({ name, value }) => [name, value]))
      const child = spawn(params.command, params.args, { cwd: params.cwd, env: { ...env, ...added } })
      const made = { child, screen: '', isReleased: false, exit: once(child, 'exit') }
      for (const stream of [child.stdout, child.stderr])
        stream.on('data', (data) => Object.assign(made, { screen: (made.screen + data).slice(-10_000) }))
      return { terminalId: String(editor.terminals.push(made) - 1) }
    })
    .onRequest('terminal/wait_for_exit', ({ params }) =>
      terminal(params).exit.then(([exitCode, signal]) => ({ exitCode, signal })),
    )
    .onRequest('terminal/release', ({ params }) => {
      terminal(params).isReleased = true
      terminal(params).child.kill('SIGKILL')
    })
  return Object.assign(editor, { app })
}

/** Starts the built `tiller acp`, away from the project, and initializes it. */
export async function startAgent({
  project = tempProject(),
  env = {},
  capabilities = {},
  flags = [],
  node = [],
  command: [script, ...args] = ['dist/cli.js', 'acp'],
}) {
  const variables = { ...project.env, ...env }
  const child = spawn(process.execPath, [...node, resolve(script), ...args, ...flags], {
    cwd: project.base,
    env: variables,
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const exited = once(child, 'close').then(([code]) => code)
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'])
    child[name].on('data', (data) => {
      output[name] += data
    })
  const editor = mockEditor(variables)
  const { agent } = editor.app.connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)))
  const introduction = await agent.request('initialize', { protocolVersion: 1, clientCapabilities: capabilities })
  const updates = (kind) => editor.updates.filter(({ sessionUpdate }) => sessionUpdate === kind)
  return {
    ...{ project, child, exited, output, editor, agent, introduction, updates },
    said: (kind = 'agent_message_chunk') =>
      updates(kind)
        .map(({ content }) => content.text ?? '')
        .join(''),
    /** Each tool call, with its updates applied. */
    calls: () =>
      updates('tool_call').map((call) =>
        Object.assign(
          {},
          call,
          ...updates('tool_call_update').filter(({ toolCallId }) => toolCallId === call.toolCallId),
        ),
      ),
  }
}

/** An agent with a scripted model and one new session. */
export async function startSession({
  files,
  project = tempProject(files),
  script = [],
  settings,
  mcpServers = [],
  additionalDirectories,
  env,
  ...options
} = {}) {
  const mock = await startMockModel(script)
  onTestFinished(mock.close)
  if (settings) writeFiles(project.home, { 'config.jsonc': JSON.stringify(settings) })
  const model = { TILLER_BASE_URL: mock.baseUrl, TILLER_MODEL: MODEL, TILLER_API_KEY: KEY }
  const acp = await startAgent({ project, env: { ...model, ...env }, ...options })
  const session = await acp.agent.request('session/new', { cwd: project.root, mcpServers, additionalDirectories })
  const { sessionId } = session
  const blocks = (parts) => parts.map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part))
  return {
    ...{ ...acp, mock, session, sessionId },
    prompt: async (...parts) =>
      (await acp.agent.request('session/prompt', { sessionId, prompt: blocks(parts) })).stopReason,
    cancel: () => acp.agent.notify('session/cancel', { sessionId }),
    set: (configId, value) => acp.agent.request('session/set_config_option', { sessionId, configId, value }),
    results: () => mock.requests.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? content : [])),
  }
}
