/** The two MEMORY.md files, which several windows and the user's own editor share. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { diffView } from '../../core/diff'
import { FileChanged, readText } from '../../core/files'
import { REDACTED, withoutSecrets } from '../../core/redact'
import { formatSize, messageOf, plural, requireWithin } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { Effects, Result } from '../../core/tool'
import type { Workspace } from '../../core/workspace'
import { writeObserved } from '../../core/writing'
import { repositoryRoot } from '../../node/repository-root'
import { projectFolder } from '../../node/session-store'
import { writeWhole } from '../../node/write-whole'
import { withLock } from '../../node/writer-lock'
import type { Location } from '../../protocol/steps'
import { type Placed, parse, TEMPLATE } from './document'

const MAX_BYTES = 2_000_000
const MAX_ENTRY_CHARACTERS = 1000

export type Scope = 'project' | 'global'

export interface Places {
  tillerHome: string
  userHome: string
  root: string
}

export class MemoryFile {
  readonly location: Location
  readonly effects: Effects

  constructor(
    readonly scope: Scope,
    { tillerHome, userHome, root }: Places,
  ) {
    const owner = scope === 'global' ? tillerHome : projectFolder(tillerHome, repositoryRoot(root, userHome))
    this.location = { path: join(owner, 'memory', 'MEMORY.md'), label: `${scope} memory` }
    this.effects = { memory: { path: this.location.path, isGlobal: scope === 'global' }, exclusive: true }
  }

  async read(workspace: Workspace): Promise<{ text: string; entries: Placed[] }> {
    const { path } = this.location
    try {
      requireWithin((await workspace.stat(path))?.size ?? 0, MAX_BYTES)
      const text = (await readText(workspace, path))?.text ?? TEMPLATE
      return { text, entries: parse(text) }
    } catch (error) {
      throw new Error(`The memory in ${path} cannot be used. ${messageOf(error)}`)
    }
  }

  create(): Promise<void> {
    const { path } = this.location
    return withLock(dirname(path), () => {
      if (!existsSync(path)) writeWhole(path, TEMPLATE, { mode: 0o600 })
    })
  }

  /** `change` is given the file as it is at that moment. Undo records the write as it does any edit. */
  async update(turn: Turn, change: (text: string, entries: Placed[]) => string): Promise<Pick<Result, 'view'>> {
    const { workspace } = turn
    const { path } = this.location
    const write = async (): Promise<Pick<Result, 'view'>> => {
      const file = await readText(workspace, path)
      const before = file?.text ?? TEMPLATE
      const after = change(before, parse(before))
      if (after === before) return {}
      // Past the limit, none of it could be read again, not even to forget something.
      if (Buffer.byteLength(after) > MAX_BYTES)
        throw new Error(`The ${this.scope} memory is at its limit of ${formatSize(MAX_BYTES)}. Forget something first.`)
      await writeObserved(turn, path, file, after)
      return { view: diffView(this.location, before, after) }
    }
    await this.read(workspace)
    // Made apart from the first entry, so that undoing that leaves the headings to later ones.
    await this.create()
    return withLock(dirname(path), () =>
      write().catch((error: unknown) => (error instanceof FileChanged ? write() : Promise.reject(error))),
    )
  }
}

export interface Memories extends Record<Scope, MemoryFile> {
  /** Takes out whatever looks like a secret. */
  conceal(text: string): string
}

export function openMemories(places: Places, env: NodeJS.ProcessEnv): Memories {
  return {
    project: new MemoryFile('project', places),
    global: new MemoryFile('global', places),
    conceal: (text) => withoutSecrets(text, env),
  }
}

/** The text as one line. Throws if it may not be stored. */
export function entryText(given: string, { conceal }: Memories, { redact }: Turn): string {
  const text = given.trim().replace(/\s+/g, ' ')
  if (!text) throw new Error('Say what to remember.')
  if (text.length > MAX_ENTRY_CHARACTERS)
    throw new Error(`An entry has at most ${plural(MAX_ENTRY_CHARACTERS, 'character')}. Keep to the point.`)
  if (conceal(redact(text)) !== text || text.includes(REDACTED))
    throw new Error('That seems to hold a secret, and memory never stores one. Say where it is kept instead.')
  return text
}
