import type { SecretStore } from '../../../core/credential'
import { secretsOfInput } from './secrets'
import type { Definition } from './sources'

/** Keeps tokens and inputs, and remembers the secrets that pass through it, for them to be redacted. */
export class Vault {
  readonly secrets = new Set<string>()

  constructor(private readonly storage: SecretStore) {}

  /** A desktop without a keyring fails here, and a server that needs no secret must still start. */
  async read<T>(key: string): Promise<T | undefined> {
    try {
      return JSON.parse((await this.storage.get(`mcp:${key}`)) ?? '')
    } catch {
      return undefined
    }
  }

  async write(key: string, value: unknown): Promise<void> {
    await this.storage.store(`mcp:${key}`, JSON.stringify(value))
  }

  conceal(...secrets: (string | undefined)[]): void {
    for (const secret of secrets) if (secret) this.secrets.add(secret)
  }

  /** By id. They belong to the exact entry, so one that has changed never gets what was typed for another. */
  async inputs({ fingerprint, inputs }: Definition): Promise<Record<string, string>> {
    const values = (inputs.length > 0 && (await this.read<Record<string, string>>(`inputs:${fingerprint}`))) || {}
    for (const input of inputs) this.conceal(...secretsOfInput(input, values[input.id]))
    return values
  }

  storeInputs({ fingerprint }: Definition, values: Record<string, string>): Promise<void> {
    return this.write(`inputs:${fingerprint}`, values)
  }
}
