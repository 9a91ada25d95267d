import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import type { SecretStore } from '../core/credential'
import { withoutBom } from '../core/encoding'
import { ConfigError } from './settings-file'
import { writeWhole } from './write-whole'
import { withLock } from './writer-lock'

const VERSION = 1

const Stored = z.object({ version: z.literal(VERSION), secrets: z.record(z.string(), z.string()) })

/** For the command line. Its name makes it a secret file to the policy too. */
export function secretFile(home: string): SecretStore {
  const path = join(home, 'credentials.json')
  async function store(key: string, value?: string): Promise<void> {
    await withLock(home, () => {
      const stored = { version: VERSION, secrets: { ...read(path), [key]: value } }
      writeWhole(path, `${JSON.stringify(stored, null, 2)}\n`, { mode: 0o600 })
    })
  }
  return { get: async (key) => read(path)[key], store, delete: store }
}

function read(path: string): Record<string, string> {
  if (!existsSync(path)) return {}
  const text = withoutBom(readFileSync(path, 'utf8'))
  try {
    return Stored.parse(JSON.parse(text)).secrets
  } catch {
    // The parser's own message would quote the file.
    throw new ConfigError(path, 'this is damaged, or from a newer version of Tiller. Correct or delete it.')
  }
}
