/** One file for each share. Writes are synchronous, so no two can both take the last of the room. */

import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { Transcript } from '../node/transcript'
import { writeWhole } from '../node/write-whole'
import type { ServerOptions } from './options'
import { Refused } from './refused'

const Stored = z.object({ version: z.literal(1), publisher: z.optional(z.string()), transcript: Transcript })

const FILE = /^([\da-f]{32})\.json(\.\d+)?$/
/** The least that a file takes of a disk, which also limits how many there can be. */
const BLOCK = 4096

export class Store {
  private readonly shares = new Map<string, { bytes: number; expiresAt: number }>()

  constructor(private readonly options: Pick<ServerOptions, 'folder' | 'lifeMs' | 'storeBytes'>) {
    mkdirSync(options.folder, { recursive: true, mode: 0o700 })
    for (const name of readdirSync(options.folder)) {
      const [, id, halfWritten] = FILE.exec(name) ?? []
      if (halfWritten) rmSync(join(options.folder, name))
      else if (id) this.index(id)
    }
    this.sweep()
  }

  async get(id: string): Promise<Transcript | undefined> {
    if ((this.shares.get(id)?.expiresAt ?? 0) <= Date.now()) return undefined
    const text = await readFile(this.pathOf(id), 'utf8').catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error
    })
    return text ? Stored.parse(JSON.parse(text)).transcript : undefined
  }

  /** Gives the time at which it expires. */
  put(id: string, transcript: Transcript, publisher?: string): number {
    const text = `${JSON.stringify({ version: 1, publisher, transcript })}\n`
    this.sweep()
    const others = [...this.shares].reduce((sum, [other, { bytes }]) => sum + (other === id ? 0 : bytes), 0)
    if (others + Math.max(BLOCK, Buffer.byteLength(text)) > this.options.storeBytes)
      throw new Refused(507, 'The server is full. Unshare older chats, or ask whoever runs it for more room.')
    writeWhole(this.pathOf(id), text, { mode: 0o600 })
    return this.index(id)
  }

  delete(id: string): void {
    rmSync(this.pathOf(id), { force: true })
    this.shares.delete(id)
  }

  sweep(): void {
    for (const [id, { expiresAt }] of this.shares) if (expiresAt <= Date.now()) this.delete(id)
  }

  private index(id: string): number {
    const { size, mtimeMs } = statSync(this.pathOf(id))
    const expiresAt = mtimeMs + this.options.lifeMs
    this.shares.set(id, { bytes: Math.max(BLOCK, size), expiresAt })
    return expiresAt
  }

  private pathOf(id: string): string {
    return join(this.options.folder, `${id}.json`)
  }
}
