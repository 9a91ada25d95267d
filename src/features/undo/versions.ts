/** Copies of files, in the session's folder and named by their content, so that each is stored once. */
import { hash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { readdir, rm, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { writeWhole } from '../../node/write-whole'
import type { Version } from '../../protocol/entries'
import type { FileState } from './file-state'

const FOLDER = 'versions'
const PROJECT_BUDGET = 2_000_000_000
/** Adding up the project's copies is slow, so it is done only once this much more has been stored. */
const PRUNE_INTERVAL = 20_000_000

export const hashOf = (bytes: Uint8Array): string => hash('sha256', bytes).slice(0, 32)

export class Versions {
  private readonly folder: string
  private unpruned = 0

  constructor(private readonly sessionFolder: string) {
    this.folder = join(sessionFolder, FOLDER)
  }

  save(state: FileState | undefined): Version | undefined {
    if (!state) return undefined
    const version = { hash: hashOf(state.bytes), mode: state.mode }
    const path = join(this.folder, version.hash)
    if (existsSync(path)) return version
    mkdirSync(this.folder, { recursive: true })
    writeWhole(path, state.bytes, { mode: 0o600 })
    this.unpruned += state.bytes.length
    return version
  }

  load(version: Version | undefined): FileState | undefined {
    if (!version) return undefined
    const path = join(this.folder, version.hash)
    const bytes = existsSync(path) ? readFileSync(path) : undefined
    if (!bytes || hashOf(bytes) !== version.hash) throw new Error('Its earlier copy is no longer kept.')
    return { bytes, mode: version.mode }
  }

  /** Deletes the copies of the project's least recently used chats, until the rest are within the budget. */
  async prune(budget = PROJECT_BUDGET, interval = PRUNE_INTERVAL): Promise<void> {
    if (this.unpruned < interval) return
    this.unpruned = 0
    const sessions = dirname(this.sessionFolder)
    const folders = (await readdir(sessions)).map((id) => join(sessions, id, FOLDER)).filter(existsSync)
    const sizes = []
    for (const folder of folders) sizes.push(await measure(folder))
    let total = 0
    for (const { folder, bytes } of sizes.sort((a, b) => b.usedAt - a.usedAt)) {
      total += bytes
      if (total > budget && folder !== this.folder) await rm(folder, { recursive: true, force: true })
    }
  }
}

async function measure(folder: string): Promise<{ folder: string; bytes: number; usedAt: number }> {
  const files = await Promise.all((await readdir(folder)).map((name) => stat(join(folder, name))))
  return { folder, bytes: files.reduce((sum, { size }) => sum + size, 0), usedAt: (await stat(folder)).mtimeMs }
}
