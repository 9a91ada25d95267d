/** Finds out which files of a folder have changed since it last looked, and what they held then. */
import { existsSync, type Stats } from 'node:fs'
import { setImmediate as breathe } from 'node:timers/promises'
import { isInside } from '../../../core/paths'
import type { Workspace } from '../../../core/workspace'
import { type FileState, readState, sameState, statFile } from '../file-state'
import { type Copies, type Copy, MAX_COPY_BYTES, stampOf } from './copies'
import { type Indexed, isAsIndexed, Repository } from './repository'

/** Copying stops after this long, and goes on at the next scan. */
const COPY_BUDGET_MS = 3000
/** File times are coarse, so a file this fresh could change again and keep its stamp. */
const RACY_MS = 20
const MAX_CHANGE_BYTES = 200_000_000
/** Installed or generated, and vast, even where no ignore file says so. */
const NEVER_TRACKED = /[/\\](node_modules|\.venv|__pycache__)[/\\]/
/** Files that decide which others a scan sees. */
const STEERS_SCANS = /[/\\]\.(git[/\\]|gitattributes$|\w*ignore$)/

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
  /** What the latest scan has found so far. */
  private readonly found = new Map<string, Difference>()
  /** Files that are being written, which a scan passes over. */
  private readonly setAside = new Set<string>()
  private repository?: Promise<Repository | undefined>
  /** The last scan ran out of time before it had copied every file. */
  isBehind = false
  /** Roughly how many files the last scan covered. */
  fileCount = 0

  constructor(
    private readonly root: string,
    private readonly workspace: Workspace,
    private readonly copies: Copies,
  ) {}

  async scan(signal: AbortSignal): Promise<Difference[]> {
    this.found.clear()
    this.repository ??= Repository.open(this.root)
    const repository = await this.repository
    const paths = new Set([...this.known.keys(), ...(await this.suspects(repository))])
    const deadline = performance.now() + COPY_BUDGET_MS
    this.isBehind = false
    this.fileCount = paths.size + (repository?.indexed.size ?? 0)
    let visited = 0
    for (const path of paths) {
      if (++visited % 500 === 0) await breathe(undefined, { signal })
      const difference = !this.setAside.has(path) && this.visit(path, repository, deadline)
      if (difference) this.found.set(path, difference)
    }
    return [...this.found.values()]
  }

  /**
   * Lets a file be written while a scan is under way, if that scan has nothing to report of it.
   * Gives the function to call after the write, or nothing if the write must wait for the scan.
   */
  async release(path: string): Promise<(() => void) | undefined> {
    if (!isInside(this.root, path)) return () => undefined
    const indexed = (await this.repository)?.indexed.get(path)
    if (STEERS_SCANS.test(path) || this.found.has(path) || !this.isAsLastSeen(path, indexed)) return undefined
    this.setAside.add(path)
    return () => {
      this.setAside.delete(path)
      try {
        // The scan may serve as the look before the next command, so it must end up knowing of the write.
        this.visit(path)
      } catch {
        this.known.set(path, { stamp: undefined, content: null })
      }
    }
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

  /** Notes the file as it is now. Gives nothing if it cannot have changed. */
  private visit(path: string, repository?: Repository, deadline = Number.POSITIVE_INFINITY): Difference | undefined {
    const stats = statFile(path)
    const stamp = stampOf(stats)
    const known = this.known.get(path)
    if (known?.stamp === stamp) return undefined

    const isLate = performance.now() > deadline
    const content = stats && ((isLate ? undefined : this.copies.add(path, stats)) ?? null)
    const isUnsettled = stats && (isLate || (content && Math.abs(Date.now() - stats.ctimeMs) < RACY_MS))
    this.isBehind ||= isLate && stats !== undefined
    this.known.set(path, { stamp: isUnsettled ? undefined : stamp, content })
    return { path, before: known ? known.content : repository?.indexed.get(path), after: content, stats }
  }

  /** Compares content, since a file that was written a moment ago has no stamp to go by. */
  private isAsLastSeen(path: string, indexed: Indexed | undefined): boolean {
    const known = this.known.get(path)
    const last = known ? known.content : indexed
    const stats = statFile(path)
    if (!last || !stats) return last === undefined && stats === undefined
    if (stats.size !== last.size || stats.size > MAX_COPY_BYTES) return false
    const state = readState(path, stats)
    return 'object' in last ? isAsIndexed(state, last) : sameState(state, this.copies.load(last))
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
