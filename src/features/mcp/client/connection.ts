/** One connection to a server, over whichever transport it speaks. */
import type { Client, Transport } from '@modelcontextprotocol/client'
import { version } from '../../../../package.json'
import { messageOf } from '../../../core/text'
import { type Account, SignInNeeded } from './oauth'
import { loadSdk, type Sdk } from './sdk'
import { type ProcessHost, stdioTransport } from './stdio'
import type { Program, Remote } from './target'
import { unlessAborted, waitAtMost } from './waiting'

const GOODBYE_MS = 500

/** The server has forgotten the session, as after a restart, and so did not act on the request. */
export class SessionExpired extends Error {}

export interface Connection {
  client: Client
  /** If a request's error means that the connection is of no more use, the reason why. */
  diagnose(error: unknown): Error | undefined
  close(): Promise<void>
}

export interface ConnectionHost extends ProcessHost {
  account: Account
  onListsChanged(): void
}

export async function connect(target: Program | Remote, host: ConnectionHost): Promise<Connection> {
  if ('url' in target) return connectRemote(target, host)
  const client = await handshake(await stdioTransport(target, host), host)
  return { client, diagnose: () => undefined, close: () => client.close() }
}

async function handshake(transport: Transport, { signal, log, onListsChanged }: ConnectionHost): Promise<Client> {
  const { Client } = await loadSdk()
  const logger = { warn: (...parts: unknown[]) => log(parts.join(' ')) }
  const client = new Client({ name: 'tiller', version }, { logger })
  client.setNotificationHandler('notifications/tools/list_changed', onListsChanged)
  client.setNotificationHandler('notifications/prompts/list_changed', onListsChanged)
  client.setNotificationHandler('notifications/message', ({ params: { level, data } }) =>
    log(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`),
  )
  try {
    await unlessAborted(client.connect(transport), signal)
    return client
  } catch (error) {
    await transport.close()
    throw error
  }
}

async function connectRemote(remote: Remote, host: ConnectionHost): Promise<Connection> {
  const sdk = await loadSdk()
  const { url, headers = {} } = remote
  const hasOwnKey = Object.keys(headers).some((name) => name.toLowerCase() === 'authorization')
  const authProvider = hasOwnKey ? undefined : await host.account.stored(remote)
  const options = { authProvider, requestInit: { headers }, fetch: host.account.fetch }
  const streamable = new sdk.StreamableHTTPClientTransport(url, { ...options, onInsufficientScope: 'throw' })
  const legacy = (): Promise<Client> => handshake(new sdk.SSEClientTransport(url, options), host)

  function diagnose(error: unknown): Error | undefined {
    if (isRefusal(sdk, error)) return hasOwnKey ? new Error('It refused its Authorization header.') : new SignInNeeded()
    // The specification says 404, and many servers say 400.
    if (streamable.sessionId && [400, 404].includes(statusOf(sdk, error)))
      return new SessionExpired('It forgot the session.')
    if (error instanceof TypeError && error.cause)
      return new Error(`It could not be reached: ${messageOf(error.cause) || error.message}.`)
    // The stream is the session. One that reconnected by itself would never have been initialized.
    return error instanceof sdk.SseError ? new Error(`Its stream of events failed. ${error.message}`) : undefined
  }

  const opening = remote.isLegacy
    ? legacy()
    : handshake(streamable, host).catch((error: unknown) => {
        if (![400, 404, 405].includes(statusOf(sdk, error))) throw error
        return legacy().catch((second: unknown) => Promise.reject(isRefusal(sdk, second) ? second : error))
      })
  const client = await opening.catch((error: unknown) => Promise.reject(diagnose(error) ?? error))

  // Over HTTP nothing says that a server has gone, so any trouble is followed by a ping.
  let isChecking = false
  client.onerror = async (error) => {
    if (host.signal.aborted || isChecking) return
    host.log(error.message)
    isChecking = true
    const reason = error instanceof sdk.SseError ? diagnose(error) : await client.ping().then(() => undefined, diagnose)
    isChecking = false
    if (reason) host.drop(reason)
  }

  async function close(): Promise<void> {
    await waitAtMost(
      GOODBYE_MS,
      streamable.terminateSession().catch(() => undefined),
    )
    await client.close()
  }
  return { client, diagnose, close }
}

function statusOf({ SdkHttpError, SseError }: Sdk, error: unknown): number {
  if (error instanceof SdkHttpError) return error.status
  return (error instanceof SseError && error.code) || 0
}

const isRefusal = (sdk: Sdk, error: unknown): boolean =>
  statusOf(sdk, error) === 401 ||
  [SignInNeeded, sdk.UnauthorizedError, sdk.InsufficientScopeError, sdk.OAuthError].some(
    (kind) => error instanceof kind,
  )
