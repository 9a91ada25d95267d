/** A policy that is kept at a URL. The user can write in Tiller's home, so only a signed one is cached there. */

import { createPublicKey, hash, verify } from 'node:crypto'
import { mkdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fetchOverHttp } from '../../core/http/fetch'
import { isLoopback } from '../../core/http/loopback'
import { readUpTo } from '../../core/streams'
import { messageOf } from '../../core/text'
import { writeWhole } from '../write-whole'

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

export async function fetchPolicy(source: Source): Promise<string> {
  const { url, publicKey, home } = source
  if (!publicKey && !url.startsWith('https:') && !isLoopback(url))
    throw new Error('its url needs https, or a publicKey.')
  const cache = join(home, `policy-${hash('sha256', url + publicKey).slice(0, 12)}.json`)

  const isGood = ({ body, signature = '' }: Copy): boolean => !publicKey || isSigned(body, signature, publicKey)

  async function fetchCopy(): Promise<Copy> {
    const [body, signature] = await Promise.all([download(url), publicKey && download(signatureUrl(url))])
    const copy = { body, signature }
    if (!isGood(copy)) throw new Error('its signature is wrong.')
    if (publicKey) writeCache(cache, copy)
    return copy
  }

  let known = held.get(cache)
  if (!known || Date.now() >= known.until) {
    try {
      known = { copy: await fetchCopy(), until: Date.now() + FRESH_MS }
    } catch (error) {
      const copy = known?.copy ?? (publicKey ? readCache(cache) : undefined)
      if (!copy || !isGood(copy))
        throw new Error(`${url} cannot be used, and there is no good copy of it: ${messageOf(error)}`)
      known = { copy, until: Date.now() + RETRY_MS }
    }
    held.set(cache, known)
  }
  return new TextDecoder().decode(Buffer.from(known.copy.body, 'base64'))
}

const signatureUrl = (url: string): string => url.replace(/(?=\?)|$/, '.sig')

function isSigned(body: string, signature: string, publicKey: string): boolean {
  const der = Buffer.from(publicKey.replace(/-----[A-Z ]+-----/g, ''), 'base64')
  return verify(
    null,
    Buffer.from(body, 'base64'),
    createPublicKey({ key: der, format: 'der', type: 'spki' }),
    Buffer.from(signature, 'base64'),
  )
}

async function download(url: string): Promise<string> {
  const response = await fetchOverHttp(url, { signal: AbortSignal.timeout(TIMEOUT_MS) })
  const body = await readUpTo(response.body ?? [], MAX_BYTES, 'it is over 1 MB.')
  if (!response.ok) throw new Error(`the server answered ${response.status}.`)
  return body.toString('base64')
}

function readCache(path: string): Copy | undefined {
  const stored = attempt(() => JSON.parse(readFileSync(path, 'utf8')))
  return stored?.version === VERSION ? stored : undefined
}

/** With a home that cannot be written, the policy is merely fetched again. */
function writeCache(path: string, copy: Copy): void {
  attempt(() => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeWhole(path, JSON.stringify({ version: VERSION, ...copy }))
  })
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
