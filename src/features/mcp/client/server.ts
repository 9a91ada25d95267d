/** One configured server: its state, what it offers, and its connections one after another. */
import { once } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { Client, RequestOptions } from '@modelcontextprotocol/client'
import { redactKeys } from '../../../core/redact'
import { hasCode, messageOf, oneLine, tail } from '../../../core/text'
import type { ProcessGroups } from '../../../node/process-groups'
import { type Connection, connect, SessionExpired } from './connection'
import { cleanText, listAll, type McpPrompt, type McpTool } from './listing'
import { Account, type Browser, SignInNeeded } from './oauth'
import { coalesced } from './pacing'
import type { Definition } from './sources'
import { type Program, type Remote, resolveTarget } from './target'
import { InputNeeded } from './variables'
import type { Vault } from './vault'
import { waitAtMost } from './waiting'

const START_MS = 60_000
const CALL_MS = 120_000
/** How long a call waits for a server that is starting again. */
const RECONNECT_WAIT_MS = 10_000
const RETRY_DELAYS_MS = [1000, 5000, 15_000, 60_000]
/** After it has run for this long, its earlier failures are forgotten. */
const STABLE_MS = 60_000
const MAX_LOG_BYTES = 100_000

/** Why a server may not start. */
export type Hold = 'invalid' | 'restricted' | 'disabled' | 'unapproved' | 'stopped'
export type State = Hold | 'starting' | 'running' | 'failed' | 'needsSignIn' | 'needsInput'

export interface ServerHost {
  env(): NodeJS.ProcessEnv
  roots(): readonly string[]
  vault: Vault
  groups: ProcessGroups
  onChange(): void
  onLog(server: Server, line: string): void
}

export class Server {
  state: State = 'stopped'
  problem?: string
  /** These outlast a failure, since a call starts the server again. */
  tools: McpTool[] = []
  prompts: McpPrompt[] = []
  /** The end of its stderr, with Tiller's own remarks. */
  output = ''
  /** Resolves when it is no longer starting. */
  started: Promise<void> = Promise.resolve()

  private readonly account: Account
  /** Aborted with the reason when the connection ends. Absent while the server is held. */
  private life?: AbortController
  private connection?: Connection
  private ended: Promise<void> = Promise.resolve()
  private markStarted?: () => void
  private retry?: NodeJS.Timeout
  private failures = 0
  /** On its entry, such as a variable that is empty, which may be why it fails. */
  private remarks = new Set<string>()

  constructor(
    readonly definition: Definition,
    private readonly host: ServerHost,
  ) {
    this.account = new Account(host.vault, this.log)
  }

  get name(): string {
    return this.definition.name
  }

  get isAllowed(): boolean {
    return this.life !== undefined
  }

  /** Takes the place of any connection that there is. The hub decides whether a server may start at all. */
  start(): void {
    const life = new AbortController()
    this.replaceLife(life)
    if (this.state !== 'starting')
      this.started = new Promise((resolve) => {
        this.markStarted = resolve
      })
    this.ended = this.ended.then(() => this.live(life))
    this.enter('starting')
  }

  /** Resolves when its processes have ended. */
  hold(reason: Hold): Promise<void> {
    this.replaceLife(undefined)
    this.tools = []
    this.prompts = []
    this.enter(reason, this.definition.problem)
    return this.ended
  }

  async signIn(browser: Browser): Promise<void> {
    const target = this.isAllowed ? await this.target() : undefined
    if (!target || !('url' in target)) throw new Error(`There is nothing to sign in to for ${this.name}.`)
    await this.account.signIn(target, browser)
    if (this.isAllowed) this.start()
  }

  /** A request is sent twice only if the server says that it did not act on the first. */
  async request<T>(signal: AbortSignal, send: (client: Client, options: RequestOptions) => Promise<T>): Promise<T> {
    const timeout = this.definition.entry.timeoutMs ?? CALL_MS
    for (let attempt = 1; ; attempt++) {
      if (this.state === 'failed') this.start()
      await waitAtMost(RECONNECT_WAIT_MS, this.started, signal)
      const { connection, life } = this
      if (!connection || !life)
        throw new Error(`The server ${this.name} is not running. ${this.problem ?? `It is ${this.state}.`}`)
      try {
        return await send(connection.client, { signal, timeout, resetTimeoutOnProgress: true })
      } catch (error) {
        signal.throwIfAborted()
        const fatal = connection.diagnose(error)
        if (fatal instanceof SessionExpired && attempt === 1) {
          if (this.life === life) this.start()
          continue
        }
        if (fatal) life.abort(fatal)
        const silent =
          hasCode(error, 'REQUEST_TIMEOUT') && `It was silent for ${timeout / 1000} s, so the call was cancelled.`
        throw new Error(
          `The server ${this.name} did not complete the call. ${silent || this.explain(life.signal.reason ?? error)}`,
        )
      }
    }
  }

  private async live(life: AbortController): Promise<void> {
    const { signal } = life
    const { groups } = this.host
    const drop = (reason: unknown): void => life.abort(reason)
    const timer = setTimeout(() => drop(new Error(`It did not start within ${START_MS / 1000} s.`)), START_MS)
    let connection: Connection | undefined
    let listing = Promise.resolve(false)
    let runningSince: number | undefined
    const list = (): Promise<boolean> => {
      listing = listing.catch(() => false).then(() => (connection ? this.list(connection, signal) : false))
      return listing
    }
    const onListsChanged = coalesced(
      () =>
        list().catch((error: unknown) => {
          this.log(messageOf(error))
          return false
        }),
      signal,
    )
    try {
      const target = await this.target()
      signal.throwIfAborted()
      for (const remark of this.remarks) this.log(remark)
      connection = await connect(target, { groups, signal, drop, onListsChanged, account: this.account, log: this.log })
      await list()
      signal.throwIfAborted()
      clearTimeout(timer)
      runningSince = Date.now()
      this.connection = connection
      this.enter('running')
      if (!signal.aborted) await once(signal, 'abort')
    } catch (error) {
      drop(connection?.diagnose(error) ?? error)
    }
    clearTimeout(timer)
    if (this.life === life) this.fail(signal.reason, runningSince)
    await connection?.close().catch((error: unknown) => this.log(messageOf(error)))
  }

  /** Gives whether anything has changed. If not, the lists stay the same objects, and so the search keeps its index. */
  private async list({ client }: Connection, signal: AbortSignal): Promise<boolean> {
    const lists = await listAll(this.definition, { client, signal, log: this.log })
    if (signal.aborted || isDeepStrictEqual(lists, [this.tools, this.prompts])) return false
    ;[this.tools, this.prompts] = lists
    this.host.onChange()
    return true
  }

  private fail(reason: unknown, runningSince?: number): void {
    this.connection = undefined
    const problem = [reason, ...this.remarks].map((each) => this.explain(each)).join(' ')
    this.log(problem)
    if (reason instanceof SignInNeeded) this.enter('needsSignIn', problem)
    else if (reason instanceof InputNeeded) this.enter('needsInput', problem)
    else {
      this.retryLater(runningSince)
      this.enter('failed', problem)
    }
  }

  private retryLater(runningSince?: number): void {
    if (runningSince && Date.now() - runningSince > STABLE_MS) this.failures = 0
    // A program that has never run will not do better by itself, but an address may come to life.
    const mayRecover = runningSince || this.failures > 0 || this.definition.entry.url
    const delay = mayRecover ? RETRY_DELAYS_MS[this.failures++] : undefined
    if (delay) this.retry = setTimeout(() => this.start(), delay).unref()
  }

  private replaceLife(next?: AbortController): void {
    clearTimeout(this.retry)
    this.life?.abort(new Error(next ? 'It was restarted.' : 'It was stopped.'))
    this.life = next
    this.connection = undefined
  }

  private enter(state: State, problem?: string): void {
    this.state = state
    this.problem = problem
    if (state !== 'starting') this.markStarted?.()
    this.host.onChange()
  }

  private async target(): Promise<Program | Remote> {
    const { env, vault, roots } = this.host
    this.remarks.clear()
    return resolveTarget(this.definition, {
      ...{ env: env(), roots: roots(), inputs: await vault.inputs(this.definition) },
      conceal: (secrets) => vault.conceal(...secrets),
      remark: (text) => this.remarks.add(text),
    })
  }

  private safe(text: string): string {
    return cleanText(redactKeys(text, this.host.vault.secrets), 4000)
  }

  private explain(error: unknown): string {
    return oneLine(this.safe(messageOf(error)), 600)
  }

  private readonly log = (text: string): void => {
    const line = this.safe(text)
    this.output += `${line}\n`
    if (this.output.length > 2 * MAX_LOG_BYTES) this.output = tail(this.output, MAX_LOG_BYTES)
    this.host.onLog(this, line)
  }
}
