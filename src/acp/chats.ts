/** The sessions that the client has open, and the folders that they work in. */
import { statSync } from 'node:fs'
import { isAbsolute, resolve } from 'node:path'
import type { McpServer, NewSessionResponse, SessionInfo } from '@agentclientprotocol/sdk'
import { tillerHome } from '../node/config'
import { SessionStore } from '../node/session-store'
import { type Layer, toLayer } from '../node/settings-file'
import { Local, type LocalOptions } from '../wiring/local'
import { Chat } from './chat'
import { requireModel } from './choices'
import { Failure } from './failure'
import type { Client } from './peer'

export type ServeOptions = Omit<LocalOptions, 'root'> & { mode?: string }

interface Opening {
  cwd: string
  additionalDirectories?: string[]
  sessionId?: string
  mcpServers?: McpServer[]
}

export class Chats {
  private readonly chats = new Map<string, Chat>()
  /** Sessions share one if they have the same folders and the same servers from the client. */
  private readonly locals = new Map<string, Local>()
  /** The latest first. */
  private folders = [process.cwd()]
  private work: Promise<unknown> = Promise.resolve()

  constructor(private readonly options: ServeOptions) {}

  find(id: string): Chat | undefined {
    return this.chats.get(id)
  }

  get(id: string): Chat {
    const chat = this.find(id)
    if (!chat) throw new Failure('notFound', `The session "${id}" is not open. Load or resume it first.`)
    return chat
  }

  /** No secret crosses the protocol, so this only looks whether the user has since set up a model. */
  async authenticate(): Promise<void> {
    requireModel(await Local.open({ ...this.options, root: this.folders[0] ?? process.cwd() }))
  }

  /** Without a folder, those of every folder that this client has used. */
  list(cwd?: string | null): SessionInfo[] {
    const home = tillerHome(this.options.env)
    return (cwd ? [folderAt(cwd)] : this.folders).flatMap((root) =>
      new SessionStore(home, [root]).list().map(({ id, title, updatedAt }) => ({
        sessionId: id,
        cwd: root,
        title,
        updatedAt: new Date(updatedAt).toISOString(),
      })),
    )
  }

  open(how: 'new' | 'load' | 'resume', opening: Opening, client: Client): Promise<NewSessionResponse> {
    return this.inTurn(async () => {
      const { cwd, additionalDirectories = [], sessionId = '', mcpServers = [] } = opening
      const root = folderAt(cwd)
      const otherRoots = [...new Set(additionalDirectories.map(folderAt))].filter((each) => each !== root)
      this.folders = [...new Set([root, ...this.folders])]
      const local = await this.localFor(root, otherRoots, mcpServers)
      if (how !== 'new' && !local.store.has(sessionId))
        throw new Failure('notFound', `There is no chat "${sessionId}" for ${root}.`)
      requireModel(local)
      const log = how === 'new' ? local.store.create() : local.store.open(sessionId)
      await this.remove(log.id)
      const chat = new Chat(local, log, { ...client, sessionId: log.id }, this.options)
      this.chats.set(log.id, chat)
      try {
        return await chat.start({ replay: how === 'load', mode: how === 'new' ? this.options.mode : undefined })
      } catch (error) {
        await this.remove(log.id)
        throw error
      }
    })
  }

  close(id: string): Promise<void> {
    return this.inTurn(() => this.remove(this.get(id).id))
  }

  closeAll(): Promise<void> {
    return this.inTurn(async () => void (await Promise.all([...this.chats.keys()].map((id) => this.remove(id)))))
  }

  /** One at a time, and afterwards no MCP server runs that no session needs. */
  private inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.work.then(change).finally(async () => {
      const inUse = new Set([...this.chats.values()].map(({ local }) => local))
      const unused = [...this.locals].filter(([, local]) => !inUse.has(local))
      for (const [key] of unused) this.locals.delete(key)
      await Promise.all(unused.map(([, local]) => local.close()))
    })
    this.work = result.catch(() => undefined)
    return result
  }

  private async remove(id: string): Promise<void> {
    const chat = this.find(id)
    this.chats.delete(id)
    await chat?.close()
  }

  private async localFor(root: string, otherRoots: string[], servers: McpServer[]): Promise<Local> {
    const key = JSON.stringify([root, otherRoots, servers])
    const known = this.locals.get(key)
    await known?.reload()
    const overrides = [...(this.options.overrides ?? []), layerOf(servers)]
    const local = known ?? (await Local.open({ ...this.options, root, otherRoots, overrides }))
    this.locals.set(key, local)
    return local
  }
}

function folderAt(cwd: string): string {
  if (!isAbsolute(cwd) || !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Failure('invalid', `"${cwd}" is not the absolute path of a folder.`)
  return resolve(cwd)
}

/** As settings, the client's servers count as the user's own, and the organisation's policy covers them. */
function layerOf(servers: McpServer[]): Layer {
  const record = (pairs: { name: string; value: string }[]): object =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]))
  const entries = servers.map((server) => [
    server.name,
    'url' in server
      ? { type: server.type, url: server.url, headers: record(server.headers) }
      : { command: server.command, args: server.args, env: record(server.env) },
  ])
  return toLayer('the editor', { mcp: { servers: Object.fromEntries(entries) } })
}
