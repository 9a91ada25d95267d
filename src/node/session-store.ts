import { hash, randomUUID } from 'node:crypto'
import { constants, cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import { type Log, LogInUse } from '../core/log'
import { mapStrings } from '../core/text'
import type { Workspace } from '../core/workspace'
import { reduceQueue } from '../protocol/reduce'
import { realPath } from './real-path'
import { LOG_FILE, reduceTitle, SessionLog, TITLE_FILE } from './session-log'
import { tryLock } from './writer-lock'

export interface SessionSummary {
  id: string
  title: string
  updatedAt: number
}

export interface StoredChat {
  id: string
  folder: string
  /** Of its log, in bytes. */
  size: number
  updatedAt: number
}

const ID = /^[\w-]+$/

/** The folder under Tiller's home that holds what belongs to one project. */
export function projectFolder(home: string, root: string): string {
  const real = realPath(root)
  const name = basename(real)
    .replace(/[^\w-]+/g, '_')
    .slice(0, 40)
  return join(home, 'projects', `${name}-${hash('sha256', real).slice(0, 12)}`)
}

/** The chats of one project. */
export class SessionStore {
  private readonly folder: string

  constructor(
    home: string,
    private readonly roots: Workspace['roots'],
  ) {
    this.folder = join(projectFolder(home, roots[0]), 'sessions')
  }

  create(): Log {
    return this.log(randomUUID().replace('-', '').slice(0, 12))
  }

  /** A new chat that has the history of another up to, and without, one of its messages, or else its finished turns. */
  fork(id: string, messageId?: string): Log {
    const [source, fork] = [this.open(id), this.create()]
    const entries = source.read()
    const end =
      messageId === undefined
        ? entries.findLastIndex(({ type }) => type === 'turn_end') + 1
        : entries.findIndex((entry) => entry.type === 'user' && entry.id === messageId)
    if (end < 0) throw new Error('That message is not in this chat.')
    // Children stay with the chat that started them.
    const history = entries.slice(0, end).filter(({ type }) => type !== 'delegated')
    if (!history.some(({ type }) => type === 'user' || type === 'mode')) return fork
    fork.claim()
    try {
      const isCopied = (path: string): boolean =>
        !/^((log|title|index|writer)\.|(children|share)$)/.test(relative(source.folder, path))
      cpSync(source.folder, fork.folder, { recursive: true, filter: isCopied, mode: constants.COPYFILE_FICLONE })
      // Entries name files in the chat's folder, such as a plan, and the fork has copies of its own.
      for (const entry of history)
        fork.append(mapStrings(entry, (text) => text.replaceAll(source.folder, () => fork.folder)))
      for (const prompt of history.reduce(reduceQueue, [])) fork.append({ type: 'unqueued', id: prompt.id })
      // A fork from a message that steered a turn would otherwise look as if it had crashed.
      fork.append({ type: 'turn_end', outcome: 'done' })
      fork.append({ type: 'title', title: `${this.title(id).replace(/ \(fork\)$/, '')} (fork)` })
    } finally {
      fork.release()
    }
    return this.open(fork.id)
  }

  has(id: string): boolean {
    return this.locate(id) !== undefined
  }

  /** Whether a window or a terminal is writing to it just now. */
  isInUse(id: string): boolean {
    const release = tryLock(this.open(id).folder)
    release?.()
    return release === undefined
  }

  open(id: string): Log {
    if (!this.has(id)) throw new Error(`There is no chat "${id}" for ${this.roots[0]}.`)
    return this.log(id)
  }

  /** The most recent first. */
  list(): SessionSummary[] {
    return this.stored().map(({ id, updatedAt }) => ({ id, title: this.title(id), updatedAt }))
  }

  /** Where each chat is, the most recent first. No file is opened. */
  stored(): StoredChat[] {
    const ids = existsSync(this.folder) ? readdirSync(this.folder) : []
    return ids.flatMap((id) => this.locate(id) ?? []).sort((a, b) => b.updatedAt - a.updatedAt)
  }

  locate(id: string): StoredChat | undefined {
    if (!ID.test(id)) return undefined
    const folder = join(this.folder, id)
    try {
      const { size, mtimeMs } = statSync(join(folder, LOG_FILE))
      return { id, folder, size, updatedAt: mtimeMs }
    } catch {
      // It is not a chat, or another window has just deleted it.
      return undefined
    }
  }

  delete(id: string): void {
    const { folder } = this.open(id)
    if (!tryLock(folder)) throw new LogInUse()
    // A search in another window may be saving its index here.
    rmSync(folder, { recursive: true, maxRetries: 3 })
  }

  title(id: string): string {
    const cached = join(this.folder, id, TITLE_FILE)
    try {
      const title = existsSync(cached) && readFileSync(cached, 'utf8')
      return title || (this.log(id).read().reduce(reduceTitle, undefined) ?? 'Untitled chat')
    } catch {
      // One bad chat must not hide the others. Opening it gives the reason.
      return 'Unreadable chat'
    }
  }

  private log(sessionId: string): Log {
    return new SessionLog(join(this.folder, sessionId), sessionId, this.roots)
  }
}
