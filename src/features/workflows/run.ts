/** One attempt at a run: what it shows, what it may spend, and how much of it works at once. */
import pLimit, { type LimitFunction } from 'p-limit'
import { DEFAULT_MAX_CHILDREN, DEFAULT_WORKFLOW_DOLLARS, DEFAULT_WORKFLOW_TOKENS } from '../../core/settings'
import { mapStrings, oneLine, plural } from '../../core/text'
import type { Turn } from '../../core/thread'
import type { CallContext } from '../../core/tool'
import type { ShellProcess } from '../../core/workspace'
import type { JournalEntry, Usage, WorkflowRun } from '../../protocol/entries'
import { nested, type SessionEvent, usageOf } from '../../protocol/events'
import type { Host } from './host'
import type { Past } from './past'
import { Trees } from './trees'

/** Providers charge about this share for a token that they have cached. */
const CACHED_SHARE = 0.1
const MAX_PHASES = 30
const MAX_NESTED = 4
const MAX_LINES = 500

export class Run {
  /** Its events nest beneath the run's own step. */
  readonly turn: Turn
  readonly trees: Trees
  /** Agents and commands wait here for a place. */
  readonly limit: LimitFunction
  /** The commands that the user has allowed for the rest of this attempt. */
  readonly allowed = new Set<string>()
  /** Commands that have left something running, which ends with the run. */
  readonly lingering: ShellProcess[] = []
  private lines = 0
  private readonly stopper = new AbortController()
  private readonly underWay = new Set<Promise<unknown>>()
  private readonly nesting: LimitFunction[] = []
  private readonly spentBefore: WorkflowRun['spent']

  constructor(
    readonly host: Host,
    private readonly outer: CallContext,
    public state: WorkflowRun,
    readonly past: Past,
  ) {
    const { callId } = outer
    this.spentBefore = state.spent
    this.limit = pLimit(host.settings().maxChildren ?? DEFAULT_MAX_CHILDREN)
    this.turn = {
      ...outer,
      signal: AbortSignal.any([outer.signal, this.stopper.signal]),
      history: () => outer.history().flatMap((entry) => (entry.type === 'child' ? entry.entry : [])),
      emit: (event: SessionEvent) => {
        outer.emit(nested(callId, event))
        const usage = usageOf(event)
        if (usage) this.spend(usage)
      },
    }
    this.trees = new Trees(host, this.turn, state, past, outer.emit)
    this.update({ state: 'running', phases: [], agents: { ...state.agents, running: 0, failed: 0 }, kept: undefined })
  }

  update(change: Partial<WorkflowRun>): void {
    this.state = { ...this.state, ...change }
    this.outer.emit({ type: 'workflow', run: this.state })
  }

  countAgent(from: 'running' | undefined, to?: keyof WorkflowRun['agents']): void {
    const agents = { ...this.state.agents }
    if (from) agents[from]--
    if (to) agents[to]++
    this.update({ agents })
  }

  phase(given: string): void {
    const name = oneLine(given, 60)
    if (name === this.state.phases.at(-1) || !this.mayShow()) return
    this.update({ phases: [...this.state.phases.filter((each) => each !== name), name].slice(-MAX_PHASES) })
    this.turn.emit({ type: 'phase', name })
  }

  log(text: string): void {
    if (this.mayShow()) this.turn.emit({ type: 'notice', level: 'info', text: oneLine(text, 1000) })
  }

  /** Gives the entry as it is stored, so that the script hears the same now as when it is resumed. */
  record(entry: JournalEntry): JournalEntry {
    this.outer.emit(entry)
    return mapStrings(entry, this.outer.redact)
  }

  /** Each script has a thread and memory of its own. A limit for each depth keeps one from waiting on its parent. */
  nest<T>(depth: number, work: () => Promise<T>): Promise<T> {
    this.nesting[depth] ??= pLimit(MAX_NESTED)
    return this.nesting[depth](work)
  }

  track<T>(work: Promise<T>): Promise<T> {
    this.underWay.add(work)
    return work.finally(() => this.underWay.delete(work))
  }

  /** For what no script can work round. The run can be resumed. */
  fail(reason: unknown): void {
    this.stopper.abort(reason)
  }

  /** Ends whatever the script did not wait for. */
  async stop(): Promise<void> {
    this.stopper.abort(new Error('The workflow has ended.'))
    await Promise.allSettled(this.underWay)
    await Promise.all([
      this.trees.close(),
      ...this.lingering.filter((each) => each.isAlive()).map((each) => each.kill()),
    ])
  }

  private mayShow(): boolean {
    if (this.lines++ === MAX_LINES)
      this.turn.emit({ type: 'notice', level: 'warning', text: `Only ${MAX_LINES} phases and log lines are shown.` })
    return this.lines <= MAX_LINES
  }

  private spend({ input, cached, output, cost }: Usage): void {
    const { spent } = this.state
    const tokens = spent.tokens + Math.round(input - cached * (1 - CACHED_SHARE) + output)
    this.update({ spent: { tokens, cost: cost === undefined ? spent.cost : (spent.cost ?? 0) + cost } })
    const { workflowTokens = DEFAULT_WORKFLOW_TOKENS, workflowDollars = DEFAULT_WORKFLOW_DOLLARS } =
      this.host.settings()
    const reached =
      (tokens - this.spentBefore.tokens >= workflowTokens && `${plural(workflowTokens, 'token')} (workflowTokens)`) ||
      ((this.state.spent.cost ?? 0) - (this.spentBefore.cost ?? 0) >= workflowDollars &&
        `$${workflowDollars} (workflowDollars)`)
    if (reached)
      this.fail(new Error(`The workflow has spent its limit of ${reached}. Resume it to spend as much again.`))
  }
}
