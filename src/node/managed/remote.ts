/** A policy that is kept at a URL. The user can write in Tiller's home, so only a signed one is cached there. */
import { createPublicKey, hash, verify } from 'node:crypto'
import { mkdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fetchOverHttp } from '../../core/http/fetch'
import { isLoopback } from '../../core/http/loopback'
import { messageOf } from '../../core/text'

const VERSION = 1
const FRESH_MS = 15 * 60_000
const RETRY_MS = 60_000
const TIMEOUT_MS = 5000
const MAX_BYTES = 1_000_000

interface Source {
  url: string
  /** Ed25519, as base64 of its DER form, or as PEM. */
  publicKey?: string
  home: string
}

/** Both are base64. */
interface Copy {
  body: string
  signature?: string
}

/** A window reads its configuration at every message. */
const held = new Map<string, { copy: Copy; until: number }>()

export async function fetchPolicy<T>(source: Source, read: (text: string) => T): Promise<T> {
  const { url, publicKey, home } = source
  if (!publicKey && !url.startsWith('https:') && !isLoopback(url))
    throw new Error('its url needs https, or a publicKey.')
  const cache = join(home, `policy-${hash('sha256', url).slice(0, 12)}.json`)

  function open({ body, signature = '' }: Copy): T {
    const bytes = Buffer.from(body, 'base64')
    if (publicKey && !isSigned(bytes, signature, publicKey)) throw new Error('its signature is wrong.')
    return read(new TextDecoder().decode(bytes))
  }

  const known = held.get(cache) ?? (publicKey ? readCache(cache) : undefined)
  const fallback = known && attempt(() => open(known.copy))
  if (known && fallback && Date.now() < known.until) return fallback
  try {
    const [body, signature] = await Promise.all([download(url), publicKey && download(signatureUrl(url))])
    const copy = { body, signature }
    const policy = open(copy)
    held.set(cache, { copy, until: Date.now() + FRESH_MS })
    if (publicKey) await writeCache(cache, copy)
    return policy
  } catch (error) {
    if (!known || !fallback)
      throw new Error(`${url} cannot be used, and there is no good copy of it: ${messageOf(error)}`)
    held.set(cache, { ...known, until: Date.now() + RETRY_MS })
    return fallback
  }
}

const signatureUrl = (url: string): string => url.replace(/(?=\?)|$/, '.sig')

function isSigned(bytes: Buffer, signature: string, publicKey: string): boolean {
  const der = Buffer.from(publicKey.replace(/-----[A-Z ]+-----/g, ''), 'base64')
  return verify(
    null,
    bytes,
    createPublicKey({ key: der, format: 'der', type: 'spki' }),
    Buffer.from(signature, 'base64'),
  )
}

async function download(url: string): Promise<string> {
  const response = await fetchOverHttp(url, { signal: AbortSignal.timeout(TIMEOUT_MS) })
  const bytes = Buffer.from(await response.arrayBuffer())
  if (!response.ok) throw new Error(`the server answered ${response.status}.`)
  if (bytes.length > MAX_BYTES) throw new Error('it is over 1 MB.')
  return bytes.toString('base64')
}

function readCache(path: string): { copy: Copy; until: number } | undefined {
  return attempt(() => {
    const { version, ...copy } = JSON.parse(readFileSync(path, 'utf8'))
    const { mtimeMs } = statSync(path)
    return version === VERSION ? { copy, until: mtimeMs > Date.now() ? 0 : mtimeMs + FRESH_MS } : undefined
  })
}

/** With a home that cannot be written, the policy is merely fetched again. */
async function writeCache(path: string, copy: Copy): Promise<void> {
  const { default: writeAtomically } = await import('write-file-atomic')
  attempt(() => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeAtomically.sync(path, JSON.stringify({ version: VERSION, ...copy }))
  })
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
