/**
 * Where keys and sign-ins are kept. A refresh token may be spent only once, and VS Code's secret storage reaches other
 * windows late. So each copy of a sign-in has a stamp, and an empty file of that name says that it is still the newest.
 */
import { hash, randomUUID } from 'node:crypto'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as z from 'zod/mini'
import type { SecretStore } from '../../core/credential'
import { withLock } from '../../node/writer-lock'

const VERSION = 1
const CATCH_UP_MS = 5000
const ENDPOINTS = 'endpoints'

const Grant = z.object({
  kind: z.enum(['oidc', 'chatgpt']),
  /** As it was at the sign-in, whatever the settings say now. */
  from: z.object({
    issuer: z.string(),
    clientId: z.string(),
    scope: z.optional(z.string()),
    resource: z.optional(z.string()),
  }),
  user: z.optional(z.string()),
  accessToken: z.string(),
  refreshToken: z.optional(z.string()),
  expiresAt: z.optional(z.number()),
})
const Stamped = z.extend(Grant, { version: z.literal(VERSION), stamp: z.uuid() })

export type Grant = z.infer<typeof Grant>
type Stamped = z.infer<typeof Stamped>

export interface Held {
  grant?: Grant
  /** Another window has replaced it, and the news has not come. Its refresh token is spent. */
  isStale: boolean
  replace(grant?: Grant): Promise<void>
}

export class Keyring {
  private readonly folder: string

  constructor(
    home: string,
    private readonly storage: SecretStore,
    private readonly inUse: Set<string>,
  ) {
    this.folder = join(home, 'accounts')
  }

  conceal(...secrets: (string | undefined)[]): void {
    for (const secret of secrets) if (secret) this.inUse.add(secret)
  }

  /** Secret storage cannot list what it holds. */
  async endpoints(): Promise<string[]> {
    return (await this.storage.get(ENDPOINTS))?.match(/.+/g) ?? []
  }

  async key(endpoint: string): Promise<string | undefined> {
    const key = await this.storage.get(`key:${endpoint}`)
    this.conceal(key)
    return key
  }

  async setKey(endpoint: string, key?: string): Promise<void> {
    this.conceal(key)
    if (key) await this.remember(endpoint)
    await this.set(`key:${endpoint}`, key)
  }

  /** Names this machine, from its first sign-in on. */
  async host(): Promise<string> {
    const made = (): string => {
      const host = `urn:uuid:${randomUUID()}`
      writeFileSync(join(this.folder, 'host'), host)
      return host
    }
    return this.knownHost() || withLock(this.folder, () => this.knownHost() || made())
  }

  /** The client id that an issuer has given this machine. It outlasts a sign-out. */
  async client(issuer: string): Promise<string | undefined> {
    return this.storage.get(`client:${await this.host()}:${issuer}`)
  }

  async setClient(issuer: string, clientId?: string): Promise<void> {
    await this.set(`client:${await this.host()}:${issuer}`, clientId)
  }

  /** One that cannot be read counts as none, and the next sign-in replaces it. */
  async grant(endpoint: string): Promise<Stamped | undefined> {
    const host = this.knownHost()
    const grant = parseGrant(host && (await this.storage.get(grantName(host, endpoint))))
    this.conceal(grant?.accessToken, grant?.refreshToken)
    return grant
  }

  /** Gives `work` the newest sign-in, which no other window or process changes meanwhile. */
  hold<T>(endpoint: string, work: (held: Held) => Promise<T>): Promise<T> {
    const folder = join(this.folder, hash('sha256', endpoint).slice(0, 16))
    const isStale = (grant?: Stamped): boolean => grant !== undefined && !existsSync(join(folder, grant.stamp))
    return withLock(folder, async () => {
      let grant = await this.grant(endpoint)
      for (const deadline = Date.now() + CATCH_UP_MS; isStale(grant) && Date.now() < deadline; ) {
        await sleep(50)
        grant = await this.grant(endpoint)
      }
      const replace = async (next?: Grant): Promise<void> => {
        const stamp = randomUUID()
        if (next) {
          this.conceal(next.accessToken, next.refreshToken)
          await this.remember(endpoint)
          writeFileSync(join(folder, stamp), '')
        }
        const name = grantName(await this.host(), endpoint)
        await this.set(name, next && JSON.stringify({ ...next, version: VERSION, stamp }))
        if (grant) rmSync(join(folder, grant.stamp), { force: true })
      }
      return work({ grant, isStale: isStale(grant), replace })
    })
  }

  private knownHost(): string {
    const path = join(this.folder, 'host')
    return existsSync(path) ? readFileSync(path, 'utf8').trim() : ''
  }

  private remember(endpoint: string): Promise<void> {
    return withLock(this.folder, async () => {
      const known = await this.endpoints()
      if (!known.includes(endpoint)) await this.set(ENDPOINTS, [...known, endpoint].join('\n'))
    })
  }

  private set(name: string, value?: string): PromiseLike<void> {
    return value ? this.storage.store(name, value) : this.storage.delete(name)
  }
}

/** A local and a remote window share their secrets but not their locks, so each machine has its own sign-in. */
const grantName = (host: string, endpoint: string): string => `grant:${host}:${endpoint}`

function parseGrant(text = ''): Stamped | undefined {
  try {
    return Stamped.parse(JSON.parse(text))
  } catch {
    return undefined
  }
}
