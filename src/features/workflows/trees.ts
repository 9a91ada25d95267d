/** The worktrees of a run, each made when the script first uses its name. */
import { hash } from 'node:crypto'
import * as z from 'zod/mini'
import type { Turn } from '../../core/thread'
import type { Worktree } from '../../node/worktrees'
import type { WorkflowRun } from '../../protocol/entries'
import type { SessionEvent } from '../../protocol/events'
import type { Host, Site } from './host'

const MAX_TREES = 100

export type Place = string | { name: string; from?: Place }
export const Place: z.ZodMiniType<Place> = z.lazy(() =>
  z.union([z.string(), z.object({ name: z.string(), from: z.optional(Place) })]),
)

export interface Tree {
  slug: string
  worktree: Worktree
  site: Site
  /** It was made from another of the run's, and merges into that. */
  isNested: boolean
}

/** What changes in a worktree is none of the user's files, so it is not theirs to review or undo. */
const isChange = (event: SessionEvent): boolean =>
  event.type === 'changed' || (event.type === 'child' && isChange(event.entry))

export class Trees {
  private readonly opened = new Map<string, Promise<Tree>>()

  constructor(
    private readonly host: Host,
    private readonly turn: Turn,
    private readonly run: Pick<WorkflowRun, 'id' | 'name'>,
  ) {}

  open(place: Place): Promise<Tree> {
    const { name, from } = typeof place === 'string' ? { name: place, from: undefined } : place
    const tree = this.opened.get(name) ?? this.make(name, from)
    this.opened.set(name, tree)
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
    for (const { site } of await this.all()) await site.workspace.shell.close()
  }

  /** Removes those that hold nothing unmerged, and gives the others. */
  async tidy(): Promise<Tree[]> {
    const kept: Tree[] = []
    for (const tree of (await this.all()).reverse()) {
      if (!(await tree.worktree.remove())) continue
      await tree.worktree.commit(`Work of the ${this.run.name} workflow`)
      kept.unshift(tree)
    }
    return kept
  }

  async all(): Promise<Tree[]> {
    const settled = await Promise.allSettled(this.opened.values())
    return settled.flatMap((each) => (each.status === 'fulfilled' ? each.value : []))
  }

  forget(place: Place): void {
    this.opened.delete(typeof place === 'string' ? place : place.name)
  }

  private async make(name: string, from: Place | undefined): Promise<Tree> {
    const { host, turn } = this
    if (this.opened.size >= MAX_TREES) throw new Error(`A run has at most ${MAX_TREES} worktrees.`)
    const parent = from === undefined ? undefined : await this.open(from)
    const verdict = await turn.policy({ writes: [turn.workspace.roots[0]] })
    if (verdict.kind === 'deny') throw new Error(verdict.reason)
    const words = `${this.run.name} ${name}`.toLowerCase().match(/[a-z\d]{1,12}/g) ?? []
    const slug = [...words.slice(0, 4), hash('sha1', this.run.id + name).slice(0, 6)].join('-')
    const worktree = host.worktree(slug, parent?.site.workspace.roots[0])
    const { signal } = turn
    const { root, remarks } = await worktree.open({ signal, setUp: (folder) => host.setUp(folder, signal) })
    for (const text of remarks) turn.emit({ type: 'notice', level: 'warning', text })
    return { slug, worktree, site: host.site(root), isNested: parent !== undefined }
  }
}
