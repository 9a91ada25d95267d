import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { secretsOfInput } from './secrets'
import type { Definition } from './sources'

/** As much of VS Code's secret storage as is needed. */
export interface SecretStore {
  get(key: string): PromiseLike<string | undefined>
  store(key: string, value: string): PromiseLike<void>
}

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

/** For the command line. Its name makes it a secret file to the policy too. */
export function secretFile(home: string): SecretStore {
  const path = join(home, 'credentials.json')
  const read = (): Record<string, string> => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {})
  return {
    get: async (key) => read()[key],
    async store(key, value): Promise<void> {
      const { default: writeAtomically } = await import('write-file-atomic')
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
      writeAtomically.sync(path, `${JSON.stringify({ ...read(), [key]: value }, null, 2)}\n`, { mode: 0o600 })
    },
  }
}
