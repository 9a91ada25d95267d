/** `tiller acp`: the Agent Client Protocol, version 1, on stdin and stdout. */
import { Readable } from 'node:stream'
import type { ClientCapabilities, InitializeResponse } from '@agentclientprotocol/sdk'
import { version } from '../../package.json'
import { messageOf } from '../core/text'
import { Chats, type ServeOptions } from './chats'
import { codeOf, HOW_TO_CONNECT } from './failure'

const INTRODUCTION: InitializeResponse = {
  protocolVersion: 1,
  agentInfo: { name: 'tiller', title: 'Tiller', version },
  authMethods: [{ id: 'key', name: 'API key or sign-in', description: HOW_TO_CONNECT }],
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { list: {}, resume: {}, close: {}, additionalDirectories: {} },
  },
}

/** Resolves when the client has gone. Each session brings its own folder. */
export async function serveAcp(options: ServeOptions): Promise<void> {
  const output = takeStdout()
  const { agent, ndJsonStream, RequestError } = await import('@agentclientprotocol/sdk')
  const chats = new Chats(options)
  let capabilities: ClientCapabilities = {}

  /** Clients show an error's message, where the SDK would put only "Internal error". */
  function explained<Context, Reply>(
    handle: (context: Context) => Reply | Promise<Reply>,
  ): (context: Context) => Promise<Reply> {
    return async (context) => {
      try {
        return await handle(context)
      } catch (error) {
        throw new RequestError(codeOf(error), messageOf(error))
      }
    }
  }

  const connection = agent({ name: 'tiller' })
    .onRequest('initialize', ({ params }) => {
      capabilities = params.clientCapabilities ?? {}
      return INTRODUCTION
    })
    .onRequest(
      'authenticate',
      explained(() => chats.authenticate()),
    )
    .onRequest(
      'session/new',
      explained(({ params, client }) => chats.open('new', params, { client, capabilities })),
    )
    .onRequest(
      'session/load',
      explained(({ params, client }) => chats.open('load', params, { client, capabilities })),
    )
    .onRequest(
      'session/resume',
      explained(({ params, client }) => chats.open('resume', params, { client, capabilities })),
    )
    .onRequest(
      'session/list',
      explained(({ params }) => ({ sessions: chats.list(params.cwd) })),
    )
    .onRequest(
      'session/close',
      explained(({ params }) => chats.close(params.sessionId)),
    )
    .onRequest(
      'session/prompt',
      explained(({ params, signal }) => chats.get(params.sessionId).prompt(params.prompt, signal)),
    )
    .onRequest(
      'session/set_mode',
      explained(({ params }) => chats.get(params.sessionId).setMode(params.modeId)),
    )
    .onRequest(
      'session/set_config_option',
      explained(({ params }) => chats.get(params.sessionId).setOption(params.configId, String(params.value))),
    )
    .onNotification('session/cancel', ({ params }) => chats.find(params.sessionId)?.cancel())
    .connect(ndJsonStream(output, Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>))

  const hangUp = (): void => connection.close()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, hangUp)
  process.stdout.on('error', hangUp)
  process.stderr.on('error', () => undefined)
  await connection.closed
  await chats.closeAll()
  process.stdin.destroy()
}

/** From now on, whatever else is printed goes to stderr. */
function takeStdout(): WritableStream<Uint8Array> {
  const write = process.stdout.write.bind(process.stdout)
  process.stdout.write = process.stderr.write.bind(process.stderr)
  return new WritableStream({
    write: (bytes) => new Promise((done, fail) => write(bytes, (error) => (error ? fail(error) : done()))),
  })
}
