/** Review, undo, rewind and redo. Only the agent's changes are ever taken back. docs/undo.md has the rules. */
import { randomUUID } from 'node:crypto'
import type { Feature, Note } from '../../core/feature'
import type { Log } from '../../core/log'
import { shortPath } from '../../core/paths'
import type { Session } from '../../core/session'
import type { Thread, Turn } from '../../core/thread'
import type { Workspace } from '../../core/workspace'
import type { RewindEntry } from '../../protocol/entries'
import { type FileState, readCurrent, sameState } from './file-state'
import type { Mark } from './marks'
import { Recorder } from './recorder'
import { Recovery } from './recovery'
import { carryOut, type Left, type Plan, planReversals } from './reversal'
import { type Happening, replay, Timeline, unnested } from './timeline'
import { follow, isClean, type Trail } from './trail'
import { Unreviewed } from './unreviewed'
import { Versions } from './versions'

export type Scope = 'files' | 'conversation' | 'both'

type Extent = Pick<RewindEntry, 'to' | 'conversation'>

export interface Report {
  changed: string[]
  left: Left[]
}

/** One hunk, in the file as it was when the hunk was shown. */
export interface HunkTarget {
  state: FileState | undefined
  mark: Mark
}

export class Undo {
  readonly feature: Feature
  /** Resolves once all that commands have changed so far is in the log. */
  readonly settle: () => Promise<void>
  private readonly versions: Versions
  private readonly unreviewed: Unreviewed
  /** The rewinds that have not been redone, oldest first. */
  private readonly rewinds = new Map<string, RewindEntry>()
  /** How many entries this has seen. Another window may have written more. */
  private applied = 0

  constructor(
    private readonly workspace: Workspace,
    log: Log,
    private readonly session: () => Session,
  ) {
    this.versions = new Versions(log.folder)
    this.unreviewed = new Unreviewed(this.versions, () => this.timeline())
    const recovery = new Recovery(this.versions)
    const recorder = new Recorder(workspace, log.folder, this.versions, recovery)
    this.settle = () => recorder.settle()
    this.feature = {
      apply: (entry) => {
        this.applied++
        recovery.apply(entry)
        this.unreviewed.apply(unnested(entry))
        if (entry.type === 'rewind') this.rewinds.set(entry.id, entry)
        if (entry.type === 'redo') this.rewinds.delete(entry.id)
      },
      aroundCall: (effects, turn, run) => recorder.around(effects, turn, run),
      beforeWrite: (write, turn) => recorder.beforeWrite(write, turn),
      afterCrash: (thread) => recovery.recover(thread),
      afterWrite: (write, turn) => recorder.afterWrite(write, turn),
      beforeStep: (turn) => recorder.prepare(turn).then(() => this.notesOfUndoing(turn)),
      afterTurn: () => recorder.settle().then(() => this.versions.prune().catch(() => undefined)),
      close: () => recorder.close(),
    }
  }

  /** The files that may have changes to review. */
  paths(): string[] {
    return [...this.unreviewed.paths]
  }

  /** The agent's changes that are still in the file, and have not been kept. */
  async review(path: string): Promise<Trail | undefined> {
    if (!this.unreviewed.paths.has(path)) return undefined
    const trail = this.unreviewed.trailOf(path)
    const now = follow(trail, (await readCurrent(this.workspace, path)).state, 'user')
    return isClean(now) ? undefined : now
  }

  /** Ends the review of everything, of a file, or of one hunk. */
  keep(path?: string, hunk?: HunkTarget): Promise<void> {
    return this.session().perform(async ({ emit }) => {
      emit({ type: 'kept', path, hunk: hunk && { version: this.versions.save(hunk.state), start: hunk.mark.start } })
    })
  }

  /** Takes back what is under review: everything, a file, or one hunk, even one that the user has worked on. */
  discard(path?: string, hunk?: HunkTarget): Promise<Report> {
    const chosen = ({ state, marks }: Trail): Mark[] => {
      if (!sameState(state, hunk?.state)) throw new Error('It changed just now.')
      return marks.filter(({ start, end }) => start === hunk?.mark.start && end === hunk.mark.end)
    }
    return this.whileIdle(async (thread) => {
      const files = [...this.timeline().happenings()].filter(([other]) => path === undefined || other === path)
      const trailOf = (file: string): Trail => this.unreviewed.trailOf(file)
      return this.takeBack(thread, await planReversals(this.workspace, files, trailOf, hunk && chosen))
    })
  }

  /** The message that began the last turn. */
  lastTurn(): string | undefined {
    return this.timeline().lastTurn()
  }

  /** What rewinding the files to before a message would do. It changes nothing. */
  async preview(messageId: string): Promise<Plan & { message: string }> {
    const timeline = this.timeline()
    const message = timeline.messageText(messageId)
    if (message === undefined) throw new Error('That message is no longer in the conversation.')
    const { reversals, left } = await this.plan(timeline.happenings(messageId))
    const uncovered = timeline.uncovered(messageId).map((path) => ({ path, reason: 'There is no copy to go back to.' }))
    return { message, reversals, left: [...left, ...uncovered] }
  }

  rewind(messageId: string, scope: Scope): Promise<Report> {
    return this.whileIdle(async (thread) => {
      const plan = await this.preview(messageId)
      const files = scope === 'conversation' ? { reversals: [], left: [] } : plan
      return this.takeBack(thread, files, { to: messageId, conversation: scope !== 'files' })
    })
  }

  /** Cancels the latest rewind or undo. Messages come back only if the conversation has not moved on. */
  redo(): Promise<Report> {
    return this.whileIdle(async ({ emit }) => {
      const rewind = [...this.rewinds.values()].at(-1)
      if (!rewind) throw new Error('There is nothing to redo.')
      // Redoing is undoing the undo, with the same care for what the user has typed since.
      const plan = await this.plan(
        rewind.files.map((change) => [change.path, [{ kind: 'change', by: 'agent', change }]]),
      )
      const isLeft = (path: string, all = plan.left): boolean => all.some((each) => each.path === path)
      const whole = { ...plan, reversals: plan.reversals.filter(({ path }) => !isLeft(path)) }
      const { files, left } = await carryOut(this.workspace, this.versions, whole)
      emit({
        type: 'redo',
        id: rewind.id,
        conversation: rewind.conversation && !this.timeline().hasMessageAfter(rewind),
      })
      // What could not come back may be the user's own text, so it stays to be redone.
      const remaining = rewind.files.filter(({ path }) => isLeft(path, left))
      if (remaining.length > 0) emit({ type: 'rewind', id: randomUUID(), conversation: false, files: remaining })
      return { changed: files.map((file) => file.path), left }
    })
  }

  private plan(files: Iterable<[string, Happening[]]>): Promise<Plan> {
    return planReversals(this.workspace, files, (_, happenings) => replay(this.versions, happenings))
  }

  private async takeBack(thread: Thread, plan: Plan, extent: Extent = { conversation: false }): Promise<Report> {
    const { files, left } = await carryOut(this.workspace, this.versions, plan)
    if (files.length > 0 || extent.conversation) thread.emit({ type: 'rewind', id: randomUUID(), ...extent, files })
    if (extent.conversation) for (const feature of thread.features) feature.afterRewind?.(thread)
    return { changed: files.map((file) => file.path), left }
  }

  private async whileIdle(action: (thread: Thread) => Promise<Report>): Promise<Report> {
    if (this.session().busy) throw new Error('Tiller is still working. Stop it first.')
    return this.session().perform(action)
  }

  private timeline(): Timeline {
    return new Timeline(this.session().history().slice(0, this.applied))
  }

  /** The model would otherwise believe that its changes are still there, and build on them. */
  private notesOfUndoing({ conversation, isSubAgent }: Turn): Note[] {
    const untold = [...this.rewinds.values()].filter(
      (rewind) => !isSubAgent && !rewind.conversation && !conversation.noted.has(rewind.id),
    )
    return untold.map(({ id, files }) => {
      const names = files.slice(0, 30).map(({ path }) => shortPath(this.workspace.roots, path))
      return {
        key: id,
        text: `The user undid changes of yours in: ${names.join(', ')}${files.length > 30 ? ', …' : ''}`,
      }
    })
  }
}
