/** The worktrees of a run, each made when the script first uses its name. */
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import * as z from 'zod/mini'
import type { Feature } from '../../core/feature'
import type { Turn } from '../../core/thread'
import type { Worktree } from '../../node/worktrees'
import type { JournalEntry, WorkflowRun } from '../../protocol/entries'
import type { SessionEvent } from '../../protocol/events'
import type { Host, Site } from './host'
import { descendants, type Listed, ledgerEntry, writtenEntry } from './ledger'
import type { Past } from './past'

const MAX_TREES = 100

export type Place = string | { name: string; from?: Place; setUp?: boolean }
export const Place: z.ZodMiniType<Place> = z.lazy(() =>
  z.union([z.string(), z.object({ name: z.string(), from: z.optional(Place), setUp: z.optional(z.boolean()) })]),
)

interface Tree {
  slug: string
  worktree: Worktree
  site: Site
  /** It was made from another of the run's, and merges into that. */
  isNested: boolean
}

/** What changes in a worktree is none of the user's files, so it is not theirs to review or undo. */
const isChange = (event: SessionEvent): boolean =>
  event.type === 'changed' || (event.type === 'child' && isChange(event.entry))

export type Left = Listed & { worktree: Worktree; reason?: string }

export async function stillThere(host: Host, ledger: Map<string, Listed>): Promise<Left[]> {
  const all = [...ledger.values()].map(async (listed) => ({
    ...listed,
    worktree: await host.worktree(listed.slug, listed.parent?.root),
  }))
  return (await Promise.all(all)).filter(({ worktree }) => existsSync(worktree.path))
}

export class Trees {
  private readonly opened = new Map<string, Promise<Tree>>()
  private readonly ledger: Map<string, Listed>
  private readonly written: Set<string>

  constructor(
    private readonly host: Host,
    private readonly turn: Turn,
    private readonly run: Pick<WorkflowRun, 'id' | 'name'>,
    past: Past,
    private readonly record: (entry: JournalEntry) => void,
  ) {
    this.ledger = past.worktrees(run.id)
    this.written = past.written(run.id)
  }

  open(place: Place): Promise<Tree> {
    const named = typeof place === 'string' ? { name: place } : place
    const tree = this.opened.get(named.name) ?? this.make(named)
    this.opened.set(named.name, tree)
    return tree
  }

  /** The turn as it is in a worktree, or else in the user's own folder. */
  async enter(place: Place | undefined, role: Parameters<Site['cast']>[0] = {}): Promise<Turn> {
    const { cast, ...parts } = place === undefined ? this.host.site() : (await this.open(place)).site
    const emit = (event: SessionEvent): void =>
      place !== undefined && isChange(event) ? undefined : this.turn.emit(event)
    return { ...this.turn, ...parts, ...cast(role), emit }
  }

  /** Ends the processes that were started in them. */
  async close(): Promise<void> {
    for (const tree of await Promise.allSettled(this.opened.values()))
      if (tree.status === 'fulfilled') await tree.value.site.workspace.shell.close()
  }

  /** Those that are there now, from this attempt or an earlier one. */
  left(): Promise<Left[]> {
    return stillThere(this.host, this.ledger)
  }

  /** Removes those that hold nothing unmerged, unless one that does was made from them. Gives the rest. */
  async tidy(): Promise<Left[]> {
    const reasons = new Map<string, string | undefined>()
    for (const { slug, worktree } of (await this.left()).reverse()) {
      const isParent = descendants(await this.left(), slug).length > 0
      const written = [...this.written]
      reasons.set(slug, await (isParent ? worktree.reasonToKeep(written) : worktree.remove({ written })))
      if (isParent || reasons.get(slug)) await worktree.commit(`Work of the ${this.run.name} workflow`)
      else this.list(slug)
    }
    return (await this.left()).map((left) => ({ ...left, reason: reasons.get(left.slug) }))
  }

  /** Notes what each holds as the run stops. One that git cannot read says so when it is next used. */
  async seal(): Promise<void> {
    for (const { worktree, ...listed } of await this.left())
      this.list(listed.slug, { ...listed, held: await worktree.version().catch(() => undefined) })
  }

  /** Notes which have changed since. */
  async unseal(): Promise<void> {
    for (const { worktree, held, ...listed } of await this.left())
      if (held) this.list(listed.slug, { ...listed, isEdited: listed.isEdited || held !== (await worktree.version()) })
  }

  /** Whether it was changed while the run was stopped. */
  isEdited(slug: string): boolean {
    return this.ledger.get(slug)?.isEdited === true
  }

  /** Says whether it held any changes. */
  async discard(place: Place): Promise<boolean> {
    const { slug, worktree, site } = await this.open(place)
    if (descendants(await this.left(), slug).length > 0)
      throw new Error('Discard the worktrees that were made from it first.')
    await site.workspace.shell.close()
    const changes = await worktree.changes()
    // First, so that a crash in between is not taken for the user's doing.
    this.list(slug)
    await worktree.remove({ discard: true })
    this.opened.delete(typeof place === 'string' ? place : place.name)
    return changes.length > 0
  }

  private noteWritten(path: string): void {
    if (!this.written.has(path)) this.record(writtenEntry(this.run.id, path))
    this.written.add(path)
  }

  private list(slug: string, listed?: Listed): void {
    if (listed) this.ledger.set(slug, listed)
    else this.ledger.delete(slug)
    this.record(ledgerEntry(this.run.id, slug, listed))
  }

  private async make({ name, from, setUp = true }: Exclude<Place, string>): Promise<Tree> {
    const { host, turn } = this
    if (this.opened.size >= MAX_TREES) throw new Error(`A run has at most ${MAX_TREES} worktrees.`)
    const source = from === undefined ? undefined : await this.open(from)
    const verdict = await turn.policy({ writes: [turn.workspace.roots[0]] })
    if (verdict.kind === 'deny') throw new Error(verdict.reason)
    const words = `${this.run.name} ${name}`.toLowerCase().match(/[a-z\d]{1,12}/g) ?? []
    const slug = [...words.slice(0, 4), hash('sha1', this.run.id + name).slice(0, 6)].join('-')
    const parent = source ? { slug: source.slug, root: source.site.workspace.roots[0] } : this.ledger.get(slug)?.parent
    const worktree = await host.worktree(slug, parent?.root)
    // A new one would lack the work that the journal says is done.
    if (this.ledger.has(slug) && !existsSync(worktree.path))
      throw new Error(`${worktree.branch} has been merged or removed since the run stopped. Start the workflow again.`)
    const { signal } = turn
    const { root, remarks } = await worktree
      .open({ signal, setUp: setUp ? (folder) => host.setUp(folder, signal) : undefined })
      .finally(() => existsSync(worktree.path) && this.list(slug, { ...this.ledger.get(slug), slug, parent }))
    for (const text of remarks) turn.emit({ type: 'notice', level: 'warning', text })
    const site = host.site(root)
    const noting: Feature = { afterWrite: ({ path }) => this.noteWritten(path) }
    return { slug, worktree, site: { ...site, features: [...site.features, noting] }, isNested: parent !== undefined }
  }
}
