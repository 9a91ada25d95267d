import type { Credential, SecretStore } from '../../core/credential'
import { forbids, type Managed, whoLocked } from '../../core/managed'
import type { Settings } from '../../core/settings'
import type { Issuer } from '../../core/settings/sign-in'
import { providersOf, whyForbidden } from '../../models/providers'
import { ConfigError } from '../../node/settings-file'
import { CHATGPT, signInWithChatGpt } from './chatgpt'
import { reasonOf, revoke } from './issuer'
import { type Grant, Keyring } from './keyring'
import { type Person, signInByBrowser, signInByCode } from './oidc'
import { keyFromOpenRouter, OPENROUTER } from './openrouter'
import { tokenSource } from './token'

export type { Person }

export interface AccountsHost {
  home: string
  secrets: SecretStore
  settings(): Settings
  /** The organisation's policy: `config.managed`. */
  managed(): Managed | undefined
}

export interface Way {
  id: 'openrouter' | 'chatgpt' | 'oidc' | 'oidc-device'
  /** Such as "Sign in with ChatGPT". */
  name: string
}

export interface Account {
  baseUrl: string
  /** Such as "a key" or "signed in as ada@example.com". */
  description: string
}

/** The keys and sign-ins that the user has stored, each for one endpoint. */
export class Accounts {
  /** Every key and token that has been in use, to keep out of logs. */
  readonly secrets = new Set<string>()

  private readonly keyring: Keyring

  constructor(
    private readonly host: AccountsHost,
    private readonly services = { chatgpt: CHATGPT, openrouter: OPENROUTER },
  ) {
    this.keyring = new Keyring(host.home, host.secrets, this.secrets)
  }

  /** Those that have a way to sign in. */
  get endpoints(): string[] {
    const named = Object.keys(this.host.settings().signIn ?? {}).map(endpointOf)
    return [...new Set([...named, ...Object.values(this.services).map(({ baseUrl }) => baseUrl)])]
  }

  /** Where there is one, only a sign-in there counts. */
  issuerFor(baseUrl: string): Issuer | undefined {
    return Object.entries(this.host.settings().signIn ?? {}).find(
      ([url]) => endpointOf(url) === endpointOf(baseUrl),
    )?.[1]
  }

  /** How the user can sign in to the endpoint, besides giving a key. */
  waysFor(baseUrl: string): Way[] {
    const endpoint = endpointOf(baseUrl)
    if (this.issuerFor(endpoint)) {
      return [
        { id: 'oidc', name: 'Sign in with your browser' },
        { id: 'oidc-device', name: 'Sign in with a code' },
      ]
    }
    if (endpoint === this.services.chatgpt.baseUrl) return [{ id: 'chatgpt', name: 'Sign in with ChatGPT' }]
    return endpoint === this.services.openrouter.baseUrl ? [{ id: 'openrouter', name: 'Sign in with OpenRouter' }] : []
  }

  /** Why the user may not sign in there. What the policy's own `signIn` names, such as a share server, is allowed. */
  whyForbidden(baseUrl: string): string | undefined {
    const managed = this.host.managed()
    if (whoLocked(managed, 'signIn') && this.issuerFor(baseUrl)) return undefined
    const { all } = providersOf(this.host.settings(), {})
    const provider = all.find((each) => each.baseUrl && endpointOf(each.baseUrl) === endpointOf(baseUrl))
    return provider ? whyForbidden(managed, provider) : forbids(managed, 'endpoints', baseUrl)
  }

  async credentialFor(baseUrl: string): Promise<Credential | undefined> {
    const endpoint = endpointOf(baseUrl)
    const token = tokenSource(this.keyring, endpoint, (grant) => this.counts(grant, endpoint))
    if (this.issuerFor(endpoint)) return { kind: 'oidc', token }
    try {
      if ((await this.keyring.grant(endpoint))?.kind === 'chatgpt') return { kind: 'chatgpt', token }
      const key = await this.keyring.key(endpoint)
      return key ? { kind: 'key', token: async () => key } : undefined
    } catch (error) {
      if (error instanceof ConfigError) throw error
      // A desktop without a keyring fails here, and the environment's key must still work.
      return undefined
    }
  }

  /** It takes the place of a sign-in, which would otherwise win. */
  async storeKey(baseUrl: string, key: string): Promise<void> {
    if (this.issuerFor(baseUrl)) throw new Error(`${baseUrl} takes a sign-in, not a key.`)
    await this.keyring.setKey(endpointOf(baseUrl), key)
    await this.endGrant(endpointOf(baseUrl))
  }

  async signIn(baseUrl: string, way: Way, person: Person): Promise<void> {
    const endpoint = endpointOf(baseUrl)
    const forbidden = this.whyForbidden(endpoint)
    if (forbidden) throw new Error(forbidden)
    if (!this.waysFor(endpoint).some(({ id }) => id === way.id)) throw new Error(`${endpoint} has no such sign-in.`)
    const proof = await this.obtain(endpoint, way, person).catch((error: unknown) => {
      throw new Error(`Could not sign in to ${endpoint}: ${reasonOf(person.signal.reason ?? error)}`)
    })
    if (typeof proof === 'string') await this.storeKey(endpoint, proof)
    // The one that it replaces is not revoked, since a provider may count both as one grant.
    else await this.keyring.hold(endpoint, ({ replace }) => replace(proof))
  }

  /** Forgets the endpoint's key and sign-in, and says in a sentence or two what became of them. */
  async signOut(baseUrl: string): Promise<string> {
    const endpoint = endpointOf(baseUrl)
    const key = await this.keyring.key(endpoint)
    if (key) await this.keyring.setKey(endpoint, undefined)
    const said = [
      await this.endGrant(endpoint),
      key && `Removed the key for ${endpoint}. It stays valid until you delete it at the provider.`,
    ]
    return said.filter(Boolean).join(' ') || `Nothing is stored for ${endpoint}.`
  }

  /** What is stored, for the endpoints that are on record and any `others`. */
  async list(others: string[] = []): Promise<Account[]> {
    const known = new Set([...(await this.keyring.endpoints()), ...this.endpoints, ...others.map(endpointOf)])
    const accounts: Account[] = []
    for (const baseUrl of known) {
      const grant = await this.keyring.grant(baseUrl)
      const held = [
        grant && `signed in as ${grant.user ?? 'you'}${this.counts(grant, baseUrl) ? '' : ' under earlier settings'}`,
        (await this.keyring.key(baseUrl)) && 'a key',
      ].filter(Boolean)
      if (held.length > 0) accounts.push({ baseUrl, description: held.join(', and ') })
    }
    return accounts
  }

  private obtain(endpoint: string, { id }: Way, person: Person): Promise<Grant | string> {
    const issuer = this.issuerFor(endpoint)
    if (issuer) return id === 'oidc' ? signInByBrowser(issuer, person) : signInByCode(issuer, person)
    if (id === 'chatgpt') return signInWithChatGpt(this.services.chatgpt, this.keyring, person)
    return keyFromOpenRouter(this.services.openrouter, person)
  }

  private counts({ kind, from }: Grant, endpoint: string): boolean {
    const wanted = this.issuerFor(endpoint)
    if (!wanted) return kind === 'chatgpt'
    return (['issuer', 'clientId', 'scope', 'resource'] as const).every((part) => from[part] === wanted[part])
  }

  /** It is forgotten first, so nothing that the issuer does can keep it here. */
  private async endGrant(endpoint: string): Promise<string | undefined> {
    if (!(await this.keyring.grant(endpoint))) return undefined
    const grant = await this.keyring.hold(endpoint, ({ grant, replace }) => replace(undefined).then(() => grant))
    const done = `Signed out of ${endpoint}.`
    try {
      return !grant || (await revoke(grant)) ? done : `${done} Its issuer has no way to revoke the sign-in.`
    } catch (error) {
      return `${done} Its issuer did not revoke the sign-in: ${reasonOf(error)}`
    }
  }
}

/** One spelling for each, whatever the letter case of its host and the slashes at its end. */
const endpointOf = (url: string): string => (URL.canParse(url) ? new URL(url).href : url).replace(/\/+$/, '')
