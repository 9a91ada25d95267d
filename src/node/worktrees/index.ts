/** A git worktree in which a task works apart from the user. The rules are in docs/worktrees.md. */
import { existsSync, mkdirSync } from 'node:fs'
import { join, posix, relative, resolve, sep } from 'node:path'
import { isInside } from '../../core/paths'
import { readGit, runGit } from '../git'
import { realPath } from '../real-path'
import { projectFolder } from '../session-store'
import { locate, type Project } from './checkout'
import { type Merge, type MergeOptions, merge } from './merge'
import { dismantle, reasonToKeep } from './removal'
import { attach, note, type Refs, readNotes, refsOf, type Site } from './site'
import { capture, type Snapshot, sharing, snapshot } from './snapshot'
import { diff } from './trees'
import { absorbSetUp, advance, catchUp, finishCheckout, readWork, revert, setUp, tipOf } from './work'

export type { Merge }

export interface Change {
  /** Relative to the worktree's `root`, with slashes. */
  path: string
  kind: 'added' | 'modified' | 'deleted'
  added: number
  removed: number
}

const SLUG = /^\w[\w-]*$/
const sharedProject = sharing<Project>()
const sharedSnapshot = sharing<Snapshot>()

/** False outside git, if git is missing, or if the repository ignores the folder. */
export async function hasRepository(folder: string): Promise<boolean> {
  const prefix = await readGit(folder, ['rev-parse', '--is-inside-work-tree', '--show-prefix']).catch(() => '')
  if (!prefix.startsWith('true')) return false
  if (prefix.trim() === 'true') return true
  return runGit(folder, ['check-ignore', '.'], { mayFail: true }).then(
    (ignored) => ignored.length === 0,
    () => false,
  )
}

export class Worktree {
  readonly branch: string
  readonly path: string
  private readonly refs: Refs
  private found?: Project
  private queue: Promise<unknown> = Promise.resolve()

  /** `project` may be a subfolder of its repository, or lie in another worktree. A slug is unique in a repository. */
  constructor(
    private readonly project: string,
    private readonly tillerHome: string,
    slug: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    if (!SLUG.test(slug)) throw new Error(`"${slug}" cannot name a worktree: use letters, digits and dashes.`)
    this.branch = `tiller/${slug}`
    this.path = join(projectFolder(tillerHome, project), 'worktrees', slug)
    this.refs = refsOf(slug)
  }

  /**
   * Creates it from the user's current state, or repairs the one that exists. `setUp` runs until it has once succeeded.
   * `root` is the counterpart of the project, and `remarks` say what was left out.
   */
  open(options: {
    signal: AbortSignal
    setUp?(root: string): Promise<void>
  }): Promise<{ root: string; remarks: string[] }> {
    const askedAt = performance.now()
    return this.inTurn(async () => {
      const { signal, setUp: step } = options
      signal.throwIfAborted()
      const project = await this.locate(askedAt)
      const remarks = (await this.exists(project)) ? undefined : await this.begin(project, askedAt)
      const site = await this.verify(project, signal)
      if (remarks) note(site.own, { remarks })
      const root = this.rootOf(site)
      if (step && !readNotes(site.own).isSetUp) await setUp(site, () => step(root), remarks !== undefined)
      return { root, remarks: readNotes(site.own).remarks }
    })
  }

  /** Commits, edits and untracked files alike, since the start or the last merge, or else since its last commit. */
  changes({ uncommitted = false } = {}): Promise<Change[]> {
    return this.using(async (site) => {
      const { base: start, tree } = await readWork(site)
      const base = uncommitted ? 'HEAD' : start
      const numbers = site.own.list(['diff-tree', '-r', '-z', '--numstat', '--ignore-submodules=none', base, tree])
      const [edits, counts] = await Promise.all([diff(site.own, base, tree), numbers])
      return edits.map(({ path, before, after }, at): Change => {
        const [added = 0, removed = 0] = (counts[at] ?? '').split('\t', 2).map((count) => Number(count) || 0)
        return { path: fromRoot(site, path), kind: !before ? 'added' : after ? 'modified' : 'deleted', added, removed }
      })
    })
  }

  /** A file as it was before `changes`, with the line endings of a checkout. */
  original(path: string): Promise<Buffer | undefined> {
    return this.using(async (site) => {
      const name = this.fromTop(site, path)
      const object = `${(await readWork(site)).base}:${name}`
      const type = await site.own.run(['cat-file', '-t', object]).catch(() => undefined)
      return type === 'blob' ? site.own.bytes(['cat-file', '--filters', object]) : undefined
    })
  }

  /** The unified diff of `changes`, with paths from the top of the repository. */
  patch(): Promise<string> {
    return this.using(async (site) => {
      const { base, tree } = await readWork(site)
      return (await site.own.bytes(['diff-tree', '--patch', base, tree])).toString()
    })
  }

  /** Names what it holds now, committed or not. Ignored files are no part of that. */
  version(): Promise<string> {
    return this.using(async ({ own }) => (await capture(own)).tree)
  }

  /** Commits whatever is uncommitted, if anything is. */
  commit(message: string): Promise<string | undefined> {
    return this.using(async ({ own }) => {
      const now = await capture(own)
      const tip = await tipOf(own, now, message)
      await advance(own, now.head, tip)
      return tip === now.head ? undefined : tip
    })
  }

  /** Goes back to its own last commit, untracked files included. */
  revert(paths?: string[]): Promise<void> {
    return this.using(async (site) => {
      const names = paths?.map((path) => this.fromTop(site, path)) ?? ['.']
      if (names.length) await revert(site.own, names)
      mkdirSync(this.rootOf(site), { recursive: true })
    })
  }

  /** What is merged becomes the new starting point. Whatever else than a conflict prevents a merge is thrown. */
  merge(options: MergeOptions): Promise<Merge> {
    return this.using(async (site) => {
      const result = await merge(site, options)
      const shown = (paths: string[]): string[] => paths.map((path) => fromRoot(site, path))
      if (result.kind === 'conflict') return { ...result, files: shown(result.files) }
      if (result.kind === 'nothing') return result
      return { ...result, committed: shown(result.committed), uncommitted: shown(result.uncommitted) }
    })
  }

  /** Brings in the user's current state as the new starting point, and gives the files that conflict. */
  catchUp(): Promise<string[]> {
    return this.using(async (site) => (await catchUp(site)).map((path) => fromRoot(site, path)))
  }

  /** What `remove` would say. */
  reasonToKeep(written: string[]): Promise<string | undefined> {
    return this.using(async (site) => reasonToKeep(site, await readWork(site), written))
  }

  /** Gives the reason if it was kept. `written` are the files that the task's edit tools wrote. */
  remove(options: { discard?: boolean; written?: string[] } = {}): Promise<string | undefined> {
    return this.inTurn(async () => {
      const project = await this.locate()
      if (!(await this.exists(project))) return existsSync(this.path) ? 'Its repository no longer knows it.' : undefined
      const site = await this.verify(project)
      const work = await readWork(site)
      const reason = options.discard ? undefined : await reasonToKeep(site, work, options.written ?? [])
      if (!reason) await dismantle(site, work, this.branch)
      return reason
    })
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work)
    this.queue = result.catch(() => undefined)
    return result
  }

  private using<T>(work: (site: Site) => Promise<T>): Promise<T> {
    return this.inTurn(async () => {
      const project = await this.locate()
      if (!(await this.exists(project))) throw new Error(`There is no worktree for ${this.branch}.`)
      return work(await this.verify(project))
    })
  }

  private async locate(askedAt = performance.now()): Promise<Project> {
    const [folder, projects] = [realPath(this.project), realPath(join(this.tillerHome, 'projects'))]
    // A project in another of Tiller's worktrees must not pass for part of a repository around Tiller's home.
    const [owner = '', kind] = relative(projects, folder).split(sep)
    const ceiling = isInside(projects, folder) && kind === 'worktrees' ? join(projects, owner, kind) : undefined
    this.found ??= await sharedProject(folder, askedAt, () => locate(folder, this.env, ceiling))
    return this.found
  }

  /** Whether the task has begun. If so, a branch that has gone is made again. */
  private async exists({ user }: Project): Promise<boolean> {
    const { base, branch } = this.refs
    const names = (await user.run(['for-each-ref', '--format=%(refname)', base, branch])).split('\n')
    if (!names.includes(base)) return false
    if (!names.includes(branch)) await user.updateRefs('repair', [`create ${branch} ${base}`])
    return true
  }

  /** Makes the refs, and gives the remarks. */
  private async begin({ user }: Project, askedAt: number): Promise<string[]> {
    if (existsSync(this.path)) throw new Error(`${this.path} exists, but this repository knows no such worktree.`)
    const { start, base, leftOut } = await sharedSnapshot(user.place.top, askedAt, () => snapshot(user))
    const { refs } = this
    const commands = [`update ${refs.start} ${start}`, `create ${refs.base} ${base}`, `create ${refs.branch} ${base}`]
    await user.updateRefs('start', commands)
    const remarks = leftOut.map((what) => `Left out of the worktree: ${what}.`)
    if (existsSync(join(user.place.top, '.gitmodules'))) remarks.push('Submodules are empty in the worktree.')
    return remarks
  }

  /** Repairs what is missing, and finishes what a crash has interrupted. */
  private async verify(project: Project, signal?: AbortSignal): Promise<Site> {
    const path = join(realPath(resolve(this.path, '..')), posix.basename(this.branch))
    const site = { ...project, own: await attach(project.user, path, this.branch, signal), refs: this.refs }
    await finishCheckout(site.own)
    await absorbSetUp(site)
    if (!existsSync(this.rootOf(site))) mkdirSync(this.rootOf(site), { recursive: true })
    return site
  }

  private rootOf({ prefix }: Project): string {
    return resolve(this.path, prefix)
  }

  private fromTop(project: Project, path: string): string {
    const file = resolve(this.rootOf(project), path)
    if (!isInside(this.path, file)) throw new Error(`${path} is outside the worktree.`)
    return relative(this.path, file).replaceAll(sep, '/') || '.'
  }
}

const fromRoot = ({ prefix }: Project, path: string): string => posix.relative(`/${prefix}`, `/${path}`)
