/** Records what the agent changes: exactly for an edit, and by looking before and after for a command. */
import { setTimeout as sleep } from 'node:timers/promises'
import { asBuffer } from '../../core/encoding'
import type { Write } from '../../core/files'
import { shortPath } from '../../core/paths'
import type { Command } from '../../core/shell/parts'
import { messageOf } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { Effects, Result } from '../../core/tool'
import type { Workspace } from '../../core/workspace'
import { realPath } from '../../node/real-path'
import type { ChangedEntry } from '../../protocol/entries'
import { folderMadeSince, statFile } from './file-state'
import type { Recovery } from './recovery'
import { type Attributed, attribute, CLOCK_SLACK_MS, namedBy, UserChanges, writtenBy } from './tracking/attribution'
import { Copies } from './tracking/copies'
import { hasGitAbove } from './tracking/repository'
import { type Loaded, Tracker } from './tracking/tracker'
import type { Versions } from './versions'

/** With more files than this, the look after a command goes on while the model thinks. */
const QUICK_LOOK_FILES = 3000
/** A smaller project's look is waited for, which leaves no moment in which others' changes could mix in. */
const PATIENCE_MS = 2000
/** Long enough not to compete with the first request. */
const WARM_UP_DELAY_MS = 100
const FILE_MODE = 0o100644

export class Recorder {
  private readonly copies: Copies
  private readonly trackers: Tracker[]
  private readonly closed = new AbortController()
  private warmUp?: NodeJS.Timeout
  private work: Promise<unknown> = Promise.resolve()
  /** While the look after one command is under way, it can serve as the look before the next. */
  private looking?: UserChanges
  private hasWarned = false
  private writeStart = 0

  constructor(
    private readonly workspace: Workspace,
    folder: string,
    private readonly versions: Versions,
    private readonly recovery: Recovery,
  ) {
    this.copies = new Copies(folder)
    this.trackers = workspace.roots.map((root) => new Tracker(realPath(root), workspace, this.copies))
  }

  /** Reads the repository's index ahead of the first command. Without one, copying waits until a command needs it. */
  async prepare({ policy }: Turn): Promise<void> {
    const { roots } = this.workspace
    if (this.warmUp || !roots.every(hasGitAbove) || (await policy({ writes: [roots[0]] })).kind === 'deny') return
    this.warmUp = setTimeout(
      () => this.enqueue(() => this.lookBefore()).catch(() => undefined),
      WARM_UP_DELAY_MS,
    ).unref()
  }

  async around({ command, mcp, writes, memory }: Effects, turn: Turn, run: () => Promise<Result>): Promise<Result> {
    if (command && !command.readOnly) return this.aroundCommand(command, turn, run)
    if (mcp && !mcp.readOnly) return this.aroundCommand({ parts: [] }, turn, run)
    if (memory) return this.aroundWrite([memory.path], run)
    return writes?.length ? this.aroundWrite(writes, run) : run()
  }

  beforeWrite(write: Omit<Write, 'unsaved'>, turn: Turn): void {
    try {
      this.recovery.announceEdit(changeOf(write), turn)
    } catch (error) {
      throw new Error(`Nothing was written, since no copy could be kept for undo: ${messageOf(error)}`)
    }
  }

  afterWrite(write: Write, turn: Turn): void {
    const change = changeOf(write)
    try {
      this.record(turn, 'edit', { changes: [change], uncovered: [] }, this.writeStart)
    } catch (error) {
      warn(turn, `This edit cannot be undone: ${messageOf(error)}`)
    }
  }

  async settle(): Promise<void> {
    await this.work
  }

  close(): void {
    clearTimeout(this.warmUp)
    this.closed.abort()
    void this.work.then(() => this.copies.close())
  }

  /** A write waits for the look after a command only if the command may have changed the same file. */
  private async aroundWrite(paths: readonly string[], run: () => Promise<Result>): Promise<Result> {
    const release = (path: string): Promise<(() => void) | undefined>[] =>
      this.trackers.map((tracker) => tracker.release(path).catch(() => undefined))
    const resumes = this.looking ? await Promise.all(paths.map(realPath).flatMap(release)) : []
    try {
      if (resumes.includes(undefined)) await this.work
      this.writeStart = Date.now()
      return await run()
    } finally {
      for (const resume of resumes) resume?.()
    }
  }

  private async aroundCommand(
    command: Pick<Command, 'parts'>,
    turn: Turn,
    run: () => Promise<Result>,
  ): Promise<Result> {
    clearTimeout(this.warmUp)
    const shared = this.looking
    this.looking = undefined
    const user = shared ?? new UserChanges(this.workspace.editor)
    const failed = (error: unknown): false =>
      warn(turn, `What this command changes cannot be undone: ${messageOf(error)}`)
    turn.emit({ type: 'status', text: 'Noting the state of the files, for undo' })
    const isReady = await this.enqueue(async () => shared ?? this.lookBefore())
      .then(() => this.recovery.announceCommand(writtenBy(command), turn))
      .then(() => true, failed)
    turn.emit({ type: 'status', text: '' })
    if (isReady && !this.hasWarned && this.trackers.some((tracker) => tracker.isBehind)) {
      this.hasWarned = true
      warn(
        turn,
        'This folder is too large to copy in time, so undo may miss some of what commands change. A git repository needs no copy.',
      )
    }

    const named = namedBy(command)
    const ranGit = command.parts.some(({ text, kind }) => kind !== 'reads' && text.startsWith('git '))
    const start = Date.now()
    try {
      turn.signal.throwIfAborted()
      return await run()
    } finally {
      const files = this.trackers.reduce((sum, { fileCount }) => sum + fileCount, 0)
      const patience = files > QUICK_LOOK_FILES ? 0 : PATIENCE_MS
      const time = { start, from: shared ? start : 0, to: Date.now() + patience + CLOCK_SLACK_MS }
      const look =
        isReady &&
        this.enqueue(() =>
          this.lookAfter(turn, (found) => ({ ...attribute(found, user, time, named), ranGit }), start),
        ).catch(failed)
      void Promise.resolve(look).then(user.stop)
      await Promise.race([look, sleep(patience, undefined, { ref: false })])
    }
  }

  private async lookBefore(): Promise<void> {
    for (const tracker of this.trackers) await tracker.scan(this.closed.signal)
  }

  private async lookAfter(turn: Turn, judge: (found: Loaded[]) => Attributed, start: number): Promise<void> {
    const next = new UserChanges(this.workspace.editor)
    this.looking = next
    try {
      const found = []
      for (const tracker of this.trackers) found.push(await tracker.load(await tracker.scan(this.closed.signal)))
      // A folder may be open inside another.
      const once = [...new Map(found.flat().map((difference) => [difference.path, difference])).values()]
      this.record(turn, 'command', judge(once), start)
    } finally {
      if (this.looking === next) next.stop()
      this.looking = undefined
    }
  }

  private record(turn: Turn, by: ChangedEntry['by'], { changes, uncovered, ranGit }: Attributed, start: number): void {
    if (changes.length + uncovered.length === 0) return
    const files = changes.map(({ path, before, after, movedFrom }) => ({
      path,
      movedFrom,
      before: this.versions.save(before),
      after: this.versions.save(after),
      madeFolder: before ? undefined : folderMadeSince(path, start - CLOCK_SLACK_MS),
    }))
    turn.emit({
      type: 'changed',
      by,
      ranGit: ranGit || undefined,
      files,
      uncovered: uncovered.length > 0 ? uncovered : undefined,
    })
    if (uncovered.length === 0) return
    const names = uncovered.slice(0, 5).map((path) => shortPath(this.workspace.roots, path))
    const more = uncovered.length > names.length ? ` and ${uncovered.length - names.length} more` : ''
    warn(turn, `Undo has no copy to go back to for ${names.join(', ')}${more}.`)
  }

  private enqueue<T>(task: () => Promise<T>): Promise<T> {
    const result = this.work.then(task)
    this.work = result.catch(() => undefined)
    return result
  }
}

function changeOf({ path, before, after }: Omit<Write, 'unsaved'>): Attributed['changes'][number] {
  const real = realPath(path)
  const mode = statFile(real)?.mode ?? FILE_MODE
  return {
    path: real,
    before: before && { bytes: asBuffer(before), mode },
    after: { bytes: asBuffer(after), mode },
  }
}

function warn(turn: Turn, text: string): false {
  turn.emit({ type: 'notice', level: 'warning', text })
  return false
}
