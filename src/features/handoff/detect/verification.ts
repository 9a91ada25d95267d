/** What has really been run since the last change. */
import type { Entry, ResultEntry } from '../../../protocol/entries'
import { type Run, type Verdict, verdictOf } from './commands'
import { Recent } from './recent'
import type { Step } from './step'
import { isSource } from './suite'

type Badge = Extract<Entry, { type: 'checks' }>

const EDITS_SHOWN = 8
const NAMES_TESTS = /test|spec|check|jest|mocha|verify/i

export class Verification {
  /** The changes to source files in this turn that no test has run after. */
  untested: Step[] = []
  isReminded = false
  /** The user, or a rule, has refused a run of the tests in this turn. */
  isRefused = false
  /** The check that ran last, whenever that was. */
  lastCheck?: string
  private readonly verdicts = new Recent<{ verdict: Verdict; kind: Run['check'] }>(50)
  /** Files have changed since the last badge. */
  private isDue = false
  private shown?: Verdict
  private changedSource = false

  beginTurn(): void {
    Object.assign(this, { untested: [], isReminded: false, isRefused: false, changedSource: false })
  }

  apply(entry: Entry): void {
    if (entry.type === 'checks')
      Object.assign(this, { isDue: false, shown: entry.state, lastCheck: entry.command ?? this.lastCheck })
    if (entry.type === 'stuck') this.lastCheck = entry.check ?? this.lastCheck
    if (entry.type === 'rewind' || entry.type === 'redo') {
      Object.assign(this, { isDue: false, shown: undefined })
      this.verdicts.clear()
    }
  }

  /** What git brought in, as by a pull, is not the model's to vouch for. */
  noteChange(paths: string[], byGit: boolean): void {
    this.isDue ||= !byGit
    this.changedSource ||= !byGit && paths.some(isSource)
    // Writing up the notes after the tests does not undo their pass.
    if (!paths.every((path) => /\.(?:md|mdx|rst|txt)$/i.test(path))) this.verdicts.clear()
  }

  /** `script` is what the project's test script runs. */
  noteStep(step: Step, result: ResultEntry, script: string[]): void {
    const { run, label } = step
    if (this.changedSource) this.untested = [...this.untested.slice(1 - EDITS_SHOWN), step]
    this.changedSource = false
    if (step.outcome === 'denied' && label.action === 'run')
      this.isRefused ||= NAMES_TESTS.test(label.subject) || script.some((command) => label.subject.includes(command))
    if (!run?.check || step.outcome === 'error') return

    const verdict = verdictOf(run, result)
    this.verdicts.set(run.text, { verdict, kind: run.check })
    if (run.check === 'tests') Object.assign(this, { untested: [], isReminded: false })
    if (run.check === 'tests' || verdict === 'failing') this.lastCheck = run.text
    // A badge that left doubt is brought up to date.
    this.isDue ||= this.shown !== undefined && this.shown !== 'passed'
  }

  /** One check that still fails outweighs any that pass, and tests speak before a linter does. */
  badge(): Badge | undefined {
    if (!this.isDue) return undefined
    const latestFirst = [...this.verdicts].reverse()
    const find = (state: Verdict, kind?: Run['check']): Badge | undefined => {
      const [command] = latestFirst.find(([, run]) => run.verdict === state && (kind ?? run.kind) === run.kind) ?? []
      return command === undefined ? undefined : { type: 'checks', state, command }
    }
    return find('failing') ?? find('passed', 'tests') ?? find('passed') ?? { type: 'checks', state: 'unverified' }
  }
}
