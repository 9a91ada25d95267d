/** What has really been run since the last change. */
import type { Entry, ResultEntry, StuckEntry } from '../../../protocol/entries'
import type { Run } from '../commands'
import { isCode, isSource } from '../suite'
import { type Verdict, verdictOf } from '../verdict'
import { Recent } from './recent'
import type { Step } from './step'

type Badge = Extract<Entry, { type: 'checks' }>

const EDITS_SHOWN = 8
const NAMES_TESTS = /test|spec|check|jest|mocha|verify/i

export class Verification {
  /** The changes to source files since the user's message that no test has run after. */
  untested: StuckEntry['steps'] = []
  isReminded = false
  /** The user, or a rule, has refused a run of the tests since that message. */
  isRefused = false
  /** The check that ran last, whenever that was. */
  lastCheck?: string
  private readonly verdicts = new Recent<{ verdict: Verdict; run: Run }>(50)
  /** Files have changed since the last badge. */
  private isDue = false
  private shown?: Verdict
  private changedSource = false
  /** The run that changed files after its own check. */
  private outdated?: Run
  private isBetweenTurns = false

  beginTurn(): void {
    this.isReminded = false
  }

  private forgive(): void {
    Object.assign(this, { untested: [], isRefused: false, changedSource: false })
  }

  apply(entry: Entry): void {
    // A retry carries on with the same work, so it still owes the tests, and a badge.
    if (entry.type === 'turn_end' ? entry.outcome === 'done' : entry.type === 'user' && this.isBetweenTurns)
      this.forgive()
    if (entry.type === 'assistant' && this.isBetweenTurns) this.isDue ||= this.untested.length > 0
    if (['turn_end', 'user', 'assistant'].includes(entry.type)) this.isBetweenTurns = entry.type === 'turn_end'
    if (entry.type === 'stuck' && entry.pattern === 'unverified') this.untested = entry.steps
    if (entry.type === 'checks')
      Object.assign(this, { isDue: false, shown: entry.state, lastCheck: entry.command ?? this.lastCheck })
    if (entry.type === 'stuck') this.lastCheck = entry.check ?? this.lastCheck
    if (entry.type === 'rewind' || entry.type === 'redo') {
      Object.assign(this, { isDue: false, shown: undefined })
      this.verdicts.clear()
      this.forgive()
    }
  }

  /**
   * What git brought in, as by a pull, is not the model's to vouch for. `check` is the command that made the change, if
   * it ran one. In a large project its result comes first.
   */
  noteChange(paths: string[], byGit: boolean, check?: Run): void {
    const isTested = check?.check === 'tests' && (check.writesBefore || !check.writesAfter)
    this.isDue ||= !byGit
    this.changedSource ||= !byGit && !isTested && paths.some(isSource)
    // Writing up the notes after the tests does not undo their pass.
    if (paths.every((path) => /\.(?:md|mdx|rst|txt)$/i.test(path) && !isCode(path))) return
    if (check?.writesAfter) this.outdated = check
    for (const [text, { run }] of this.verdicts) if (run !== check || check.writesAfter) this.verdicts.delete(text)
  }

  /** `script` is what the project's test script runs. */
  noteStep(step: Step, result: ResultEntry, script: string[]): void {
    const { run, label } = step
    const wroteLast = this.changedSource && run !== undefined && run === this.outdated
    if (this.changedSource) this.untested = [...this.untested.slice(1 - EDITS_SHOWN), step]
    this.changedSource = false
    if (step.outcome === 'denied' && label.action === 'run')
      this.isRefused ||= NAMES_TESTS.test(label.subject) || script.some((command) => label.subject.includes(command))
    if (!run?.check || step.outcome === 'error') return

    const verdict = verdictOf(run, result)
    if (run !== this.outdated || verdict !== 'passed') this.verdicts.set(run.text, { verdict, run })
    if (run.check === 'tests' && !wroteLast) Object.assign(this, { untested: [], isReminded: false })
    if (run.check === 'tests' || verdict === 'failing') this.lastCheck = run.text
    // A badge that left doubt is brought up to date.
    this.isDue ||= this.shown !== undefined && this.shown !== 'passed'
  }

  /** One check that still fails outweighs any that pass, and tests speak before a linter does. */
  badge(): Badge | undefined {
    if (!this.isDue) return undefined
    const latestFirst = [...this.verdicts].reverse()
    const find = (state: Verdict, kind?: Run['check']): Badge | undefined => {
      const [command] =
        latestFirst.find(([, { verdict, run }]) => verdict === state && (kind ?? run.check) === run.check) ?? []
      return command === undefined ? undefined : { type: 'checks', state, command }
    }
    return find('failing') ?? find('passed', 'tests') ?? find('passed') ?? { type: 'checks', state: 'unverified' }
  }
}
