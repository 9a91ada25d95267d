/** What a chat's folder holds about its shared copy. */

import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { shareId, TOKEN } from '../../core/share-api'
import { writeWhole } from '../../node/write-whole'
import { withLock } from '../../node/writer-lock'

const Copy = z.object({
  version: z.literal(1),
  server: z.string(),
  token: z.string().check(z.regex(TOKEN)),
  /** The server has said that it holds the chat. */
  confirmed: z.boolean(),
  /** The user has been told that it is updated automatically. */
  announced: z.optional(z.boolean()),
})

export type Copy = z.infer<typeof Copy>

export const linkTo = ({ server, token }: Copy): string => `${server}/s/${shareId(token)}`

export class ShareRecord {
  private readonly folder: string
  private readonly path: string
  private readonly marker: string

  constructor(chatFolder: string) {
    this.folder = join(chatFolder, 'share')
    // Its name makes it a secret file to the policy too.
    this.path = join(this.folder, 'credentials.json')
    // Outside the folder, so that a fork of the chat is not published either.
    this.marker = join(chatFolder, 'unshared')
  }

  get exists(): boolean {
    return existsSync(this.path)
  }

  get isStopped(): boolean {
    return existsSync(this.marker)
  }

  set isStopped(is: boolean) {
    if (is) writeFileSync(this.marker, '')
    else rmSync(this.marker, { force: true })
  }

  read(): Copy | undefined {
    if (!this.exists) return undefined
    try {
      return Copy.parse(JSON.parse(readFileSync(this.path, 'utf8')))
    } catch {
      throw new Error(`${this.path} is damaged, or from a newer Tiller. It was left as it is.`)
    }
  }

  /** The copy on that server. A new token is stored before it is used, so no copy is ever without one. */
  copyAt(server: string): Copy {
    const known = this.read()
    if (known?.server === server) return known
    if (known?.confirmed)
      throw new Error(`This chat is shared on another server, at ${linkTo(known)}. Use /unshare first.`)
    return this.write({ version: 1, server, token: randomBytes(32).toString('base64url'), confirmed: false })
  }

  write(copy: Copy): Copy {
    writeWhole(this.prepared(this.path), `${JSON.stringify(copy)}\n`, { mode: 0o600 })
    return copy
  }

  forget(): void {
    rmSync(this.path, { force: true })
  }

  /** Gives the file's path. */
  writePreview(markdown: string): string {
    const path = this.prepared(join(this.folder, 'preview.md'))
    writeFileSync(path, markdown, { mode: 0o600 })
    return path
  }

  /** One request at a time across windows, so that a late upload cannot bring back what was unshared. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return withLock(this.folder, work)
  }

  private prepared(path: string): string {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    return path
  }
}
