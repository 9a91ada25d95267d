import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { SecretStore } from '../core/credential'
import { withLock } from './writer-lock'

/** For the command line. Its name makes it a secret file to the policy too. */
export function secretFile(home: string): SecretStore {
  const path = join(home, 'credentials.json')
  const read = (): Record<string, string> => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {})
  async function store(key: string, value?: string): Promise<void> {
    const { default: writeAtomically } = await import('write-file-atomic')
    await withLock(home, () =>
      writeAtomically.sync(path, `${JSON.stringify({ ...read(), [key]: value }, null, 2)}\n`, { mode: 0o600 }),
    )
  }
  return { get: async (key) => read()[key], store, delete: store }
}
