/** Folds a session's entries into what the hooks decide by. */
import { basename } from 'node:path'
import type { Entry, StuckEntry } from '../../../protocol/entries'
import type { Run } from '../commands'
import { isCode } from '../suite'
import { Recent } from './recent'
import { Verification } from './verification'
import { type Tree, Watch } from './watch'

const MAIN = ''
const BUILT = /[\\/](?:dist|build|out|target|coverage)[\\/]/

const isMemory = (path: string): boolean => /[\\/]memory[\\/]MEMORY\.md$/.test(path)

export class Monitor {
  readonly verification = new Verification()
  /** The commands that the project's test script runs. */
  script: string[] = []
  /** What the user has answered to the model's questions in this turn. */
  answers: string[] = []
  private tree: Tree = { changes: 0, files: 0, moves: 0 }
  private readonly watches = new Map<string, Watch>()
  private totals: StuckEntry['spent'] = { steps: 0, tokens: 0, cost: 0, ms: 0 }
  /** Absent between turns, when the entries are stored ones, and there is nothing to pause. */
  private startedAt?: number
  /** By their text. */
  readonly runs = new Recent<Run>(50)
  private readonly changed = new Recent<true>()
  private lastRun?: Run

  /** `shorten` gives a path from the project's folder. */
  constructor(private readonly shorten: (path: string) => string) {}

  get spent(): StuckEntry['spent'] {
    return { ...this.totals, ms: this.startedAt === undefined ? 0 : Date.now() - this.startedAt }
  }

  beginTurn(script: string[]): void {
    Object.assign(this, { script, answers: [], startedAt: Date.now() })
    this.totals = { steps: 0, tokens: 0, cost: 0, ms: 0 }
    this.verification.beginTurn()
    this.forget()
  }

  /** `thread` is the call that started a sub-agent, if it is one. */
  watch(thread = MAIN): Watch {
    const watch = this.watches.get(thread) ?? new Watch(this.tree, this.runs)
    this.watches.set(thread, watch)
    return watch
  }

  noteRun(run: Run): void {
    if (!run.readOnly) this.lastRun = run
    this.runs.set(run.text, run)
  }

  /** What changes next is not the last command's doing. */
  noteOtherWriter(): void {
    this.lastRun = undefined
  }

  apply(entry: Entry, thread = MAIN): void {
    if (entry.type === 'child') this.apply(entry.entry, entry.callId)
    else this.applyOwn(entry, thread)
  }

  private applyOwn(entry: Entry, thread: string): void {
    if (entry.type === 'user' && thread === MAIN) this.forget()
    if (entry.type === 'turn_end') this.startedAt = undefined
    if (entry.type === 'answer' && entry.answer.kind === 'choice') this.answers.push(entry.answer.text)
    if (entry.type === 'changed') this.noteChange(entry)
    if (thread === MAIN) this.verification.apply(entry)
    if (this.startedAt === undefined) return

    this.count(entry)
    const step = this.watch(thread).apply(entry)
    if (entry.type !== 'result') return
    if (step) this.verification.noteStep(step, entry, this.script)
    if (thread === MAIN) this.watches.delete(entry.callId)
  }

  /** Once the user has spoken, nothing that came before counts against the model. */
  private forget(): void {
    this.watches.clear()
    this.tree = { changes: 0, files: 0, moves: 0 }
    this.changed.clear()
  }

  private noteChange({ by, ranGit, files, uncovered = [] }: Extract<Entry, { type: 'changed' }>): void {
    const check = by === 'command' && this.lastRun?.check ? this.lastRun : undefined
    const paths = [...files.map(({ path }) => path), ...uncovered].filter(
      (path) => !isMemory(path) && (!check || this.isWork(path, check)),
    )
    if (paths.length === 0) return
    if (by === 'command') this.tree.changes++
    if (ranGit) this.tree.moves++
    this.tree.files += paths.filter((path) => !this.changed.has(path)).length
    for (const path of paths) this.changed.set(path, true)
    this.verification.noteChange(paths, ranGit === true, check)
  }

  /** A check's own leavings, such as a report, a snapshot or a build, are not work. */
  private isWork(path: string, { edits, logs }: Run): boolean {
    const name = basename(path)
    return edits.includes(name) || (isCode(path) && !logs.includes(name) && !BUILT.test(`/${this.shorten(path)}`))
  }

  private count(entry: Entry): void {
    const { totals } = this
    if (entry.type === 'result') totals.steps++
    const usage = 'usage' in entry ? entry.usage : undefined
    if (!usage) return
    totals.tokens += usage.input + usage.output
    totals.cost = totals.cost === undefined || usage.cost === undefined ? undefined : totals.cost + usage.cost
  }
}
