import { EventEmitter } from 'node:events'
import type { SecretStore } from '../../../core/credential'
import type { Config } from '../../../node/config'
import { ProcessGroups } from '../../../node/process-groups'
import { type Hold, Server, type ServerHost } from './server'
import { type Definition, findServers } from './sources'
import { Vault } from './vault'

/** A change to any of these makes it another server. */
const IDENTITY = ['fingerprint', 'problem', 'givenName', 'home'] as const

export interface HubHost {
  /** What servers inherit, so it must not hold Tiller's keys. */
  env(): NodeJS.ProcessEnv
  secrets: SecretStore
  /** These are asked at each refresh. */
  config(): Config | undefined
  roots(): readonly string[]
  restricted?(): boolean
}

/** The servers of one window or one command line, which all of its chats share. None starts before `refresh`. */
export class Hub extends EventEmitter<{ change: []; log: [Server, string] }> {
  /** By name. */
  servers: Server[] = []
  /** Why a file of servers, or a server in one, was left out. */
  problems: string[] = []
  /** It has been refreshed at least once. */
  isInUse = false
  readonly vault: Vault

  private readonly serverHost: ServerHost
  private work: Promise<unknown> = Promise.resolve()
  private isClosed = false

  constructor(private readonly host: HubHost) {
    super()
    this.vault = new Vault(host.secrets)
    this.serverHost = {
      ...{ env: host.env, roots: host.roots, vault: this.vault, groups: new ProcessGroups() },
      onChange: () => this.emit('change'),
      onLog: (server, line) => this.emit('log', server, line),
    }
  }

  find(name: string): Server | undefined {
    return this.servers.find((server) => server.name === name)
  }

  /** Reads the configuration anew, and starts and stops servers to match. It does not wait for them to start. */
  refresh(): Promise<void> {
    this.isInUse = true
    const done = this.work.then(() => this.reconcile())
    this.work = done.catch(() => undefined)
    return done
  }

  /** Resolves when those that are starting now have started or failed. */
  async started(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.started))
  }

  /** Resolves when every process has ended. */
  async close(): Promise<void> {
    this.isClosed = true
    this.removeAllListeners()
    await this.work
    await Promise.all(this.servers.map((server) => server.hold('stopped')))
    await this.serverHost.groups.close()
  }

  private async reconcile(): Promise<void> {
    const config = this.host.config()
    if (!config) return
    const { definitions, problems } = await findServers(config, this.host.roots())
    if (this.isClosed) return
    const isCurrent = ({ definition: old }: Server): boolean =>
      definitions.some((each) => IDENTITY.every((key) => each[key] === old[key]))
    const gone = this.servers.filter((server) => !isCurrent(server))
    // The old process may hold a port or a lock that the new one needs.
    await Promise.all(gone.map((server) => server.hold('stopped')))
    const kept = new Map(this.servers.filter(isCurrent).map((server) => [server.name, server]))
    const hasNews = gone.length > 0 || String(problems) !== String(this.problems)
    this.problems = problems
    this.servers = definitions.map((each) => kept.get(each.name) ?? new Server(each, this.serverHost))
    for (const definition of definitions) {
      const [server, hold] = [this.find(definition.name), this.holdOn(definition, config)]
      if (hold && server?.state !== hold) await server?.hold(hold)
      else if (!hold && !server?.isAllowed) server?.start()
    }
    if (hasNews) this.emit('change')
  }

  private holdOn({ name, entry, problem, needsApproval }: Definition, { servers }: Config): Hold | undefined {
    if (problem) return 'invalid'
    if (this.host.restricted?.()) return 'restricted'
    if (entry.disabled || servers.disabled.includes(name)) return 'disabled'
    return needsApproval ? 'unapproved' : undefined
  }
}
