import type { Credential, SecretStore } from '../../core/credential'
import type { Settings } from '../../core/settings'

export interface AccountsHost {
  home: string
  secrets: SecretStore
  settings(): Settings
}

export interface Way {
  id: 'openrouter' | 'chatgpt' | 'oidc' | 'oidc-device'
  /** Such as "Sign in with ChatGPT". */
  name: string
}

/** The keys and sign-ins that the user has stored, each for one endpoint. */
export class Accounts {
  /** Every key and token that has been in use, to keep out of logs. */
  readonly secrets = new Set<string>()

  constructor(private readonly host: AccountsHost) {}

  /** How the user can sign in to the endpoint, besides giving a key. */
  waysFor(_baseUrl: string): Way[] {
    return []
  }

  async credentialFor(baseUrl: string): Promise<Credential | undefined> {
    const key = await this.host.secrets.get(`key:${baseUrl}`)
    if (key) this.secrets.add(key)
    return key ? { kind: 'key', token: async () => key } : undefined
  }

  async storeKey(baseUrl: string, key: string): Promise<void> {
    await this.host.secrets.store(`key:${baseUrl}`, key)
  }
}
