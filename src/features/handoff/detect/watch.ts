/** Follows the steps of one thread, the user's or a sub-agent's, and puts each before the rules. */
import { isMalformed } from '../../../core/calls'
import type { Entry, ResultEntry } from '../../../protocol/entries'
import type { Run } from '../commands'
import { Knowledge } from './knowledge'
import { Recent } from './recent'
import { fruitless, lost } from './rules/no-news'
import { sameCall } from './rules/same-call'
import { sameFailure } from './rules/same-failure'
import { samePlace } from './rules/same-place'
import { type Call, type Finding, type Moment, type Step, toStep } from './step'

/** How often files have changed, how many different ones, and how often git was the cause. All threads share the files. */
export interface Tree {
  changes: number
  files: number
  moves: number
}

export class Watch {
  /** What the latest reply's results showed. */
  finding?: Finding
  private readonly rules = [sameCall(), samePlace(), sameFailure(), fruitless(), lost()]
  private knowledge = new Knowledge()
  private calls = new Map<string, Call>()
  private readonly polls = new Recent<number>(50)
  private readonly totals = { reply: 0, tokens: 0, notes: 0 }

  /** `runs` has the commands that were run lately, by their text. */
  constructor(
    private readonly tree: Tree,
    private readonly runs: ReadonlyMap<string, Run>,
  ) {}

  /** Gives the step that the entry completes, if it does. */
  apply(entry: Entry): Step | undefined {
    if (entry.type === 'result') return this.complete(entry)
    if (entry.type === 'note') this.totals.notes++
    if (entry.type === 'assistant') {
      // The loop has its own limit for calls that are cut off, and a better remedy.
      const whole = entry.calls.filter((call) => !isMalformed(call, entry))
      this.calls = new Map(whole.map((call) => [call.id, call]))
      this.totals.reply++
      this.totals.tokens += (entry.usage?.input ?? 0) + (entry.usage?.output ?? 0)
    }
    // What was taken from the model is news to it once more.
    if (entry.type === 'compaction') this.knowledge = new Knowledge()
    return undefined
  }

  private complete(result: ResultEntry): Step | undefined {
    const call = this.calls.get(result.callId)
    if (!call || result.outcome === 'cancelled') return undefined
    const run = result.view?.type === 'terminal' ? this.runs.get(result.view.command) : undefined
    const step = toStep(call, result, run, this.polls)
    if (step.kind === 'edit') this.tree.changes++
    const fresh = this.knowledge.learn(step, result)
    const moment: Moment = { ...step, ...this.totals, ...this.tree, fresh }
    const findings = this.rules.map((rule) => rule(moment, result))
    // A reply that went on to something new is not stuck.
    this.finding = findings.find(Boolean) ?? (fresh ? undefined : this.finding)
    return step
  }
}
