/** Finds out which files of a folder have changed since it last looked, and what they held then. */
import { existsSync, type Stats } from 'node:fs'
import { setImmediate as breathe } from 'node:timers/promises'
import type { Workspace } from '../../../core/workspace'
import { type FileState, statFile } from '../file-state'
import { type Copies, type Copy, MAX_COPY_BYTES, stampOf } from './copies'
import { type Indexed, Repository } from './repository'

/** Copying stops after this long, and goes on at the next scan. */
const COPY_BUDGET_MS = 3000
/** File times are coarse, so a file this fresh could change again and keep its stamp. */
const RACY_MS = 20
const MAX_CHANGE_BYTES = 200_000_000
/** Installed or generated, and vast, even where no ignore file says so. */
const NEVER_TRACKED = /[/\\](node_modules|\.venv|__pycache__)[/\\]/

/** `null` stands for a file that exists, but of which there is no copy. */
type Content = Copy | Indexed | null | undefined

export interface Difference {
  path: string
  before: Content
  after: Content
  stats: Stats | undefined
}

export interface Loaded extends Pick<Difference, 'path' | 'stats'> {
  before: FileState | null | undefined
  after: FileState | null | undefined
}

export class Tracker {
  /** Each file that has ever been suspected of a change. The repository vouches for the others. */
  private readonly known = new Map<string, { stamp: string | undefined; content: Copy | null | undefined }>()
  private repository?: Promise<Repository | undefined>
  /** The last scan ran out of time before it had copied every file. */
  isBehind = false

  constructor(
    private readonly root: string,
    private readonly workspace: Workspace,
    private readonly copies: Copies,
  ) {}

  async scan(signal: AbortSignal): Promise<Difference[]> {
    this.repository ??= Repository.open(this.root)
    const repository = await this.repository
    const paths = new Set([...this.known.keys(), ...(await this.suspects(repository))])
    const deadline = performance.now() + COPY_BUDGET_MS
    const differences: Difference[] = []
    this.isBehind = false
    let visited = 0
    for (const path of paths) {
      if (++visited % 500 === 0) await breathe(undefined, { signal })
      const stats = statFile(path)
      const stamp = stampOf(stats)
      const known = this.known.get(path)
      if (known?.stamp === stamp) continue

      const isLate = performance.now() > deadline
      const content = stats && ((isLate ? undefined : this.copies.add(path, stats)) ?? null)
      const isUnsettled = stats && (isLate || (content && Math.abs(Date.now() - stats.ctimeMs) < RACY_MS))
      this.isBehind ||= isLate && stats !== undefined
      this.known.set(path, { stamp: isUnsettled ? undefined : stamp, content })
      differences.push({ path, before: known ? known.content : repository?.indexed.get(path), after: content, stats })
    }
    return differences
  }

  async load(differences: Difference[]): Promise<Loaded[]> {
    let room = MAX_CHANGE_BYTES
    const affordable = differences.map((difference) => {
      const sizes = [difference.before?.size ?? 0, difference.after?.size ?? 0]
      const cost = (sizes[0] ?? 0) + (sizes[1] ?? 0)
      if (cost > room || Math.max(...sizes) > MAX_COPY_BYTES) return { ...difference, before: null, after: null }
      room -= cost
      return difference
    })
    const indexed = affordable.flatMap(({ before }) => (before && 'object' in before ? before : []))
    const fromGit = await (await this.repository)?.load(indexed)
    const load = (content: Content): Loaded['before'] =>
      content && ('object' in content ? (fromGit?.get(content) ?? null) : this.copies.load(content))
    return affordable.map(({ path, stats, before, after }) => ({
      path,
      stats,
      before: load(before),
      after: load(after),
    }))
  }

  /** A repository that has stopped answering, perhaps because it was deleted, leaves every file a suspect. */
  private async suspects(repository: Repository | undefined): Promise<string[]> {
    const everything = (): { files: string[]; folders: string[] } => ({
      files: [...(repository?.indexed.keys() ?? [])],
      folders: [this.root],
    })
    const { files, folders } = (await repository?.suspects().catch(everything)) ?? everything()
    const present = folders.filter(existsSync)
    const listed = present.length > 0 ? await this.workspace.listFiles(present) : []
    const isTracked = (path: string): boolean =>
      repository?.indexed.has(path) || !NEVER_TRACKED.test(path.slice(this.root.length))
    return [...files, ...listed].filter(isTracked)
  }
}
