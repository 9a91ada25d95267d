/** The same call with the same result, while nothing happened that could have changed it. */
import { Recent } from '../recent'
import type { Moment, Rule } from '../step'

const TIMES = 3
/** Running a test that passes a few more times is how one shows that it is no longer flaky. */
const TIMES_FOR_A_PASS = 6
/** After this much looking into a failure, it is fair to want to see it again. */
const NEWS_THAT_EXCUSES_A_FAILURE = 3

interface Streak {
  steps: Moment[]
  news: number
  deeds: number
}

export function sameCall(): Rule {
  const streaks = new Recent<Streak>()
  let news = 0
  /** A new action that worked may have changed what no file shows, such as a database or the installed packages. */
  let deeds = 0

  function continues(streak: Streak, last: Moment, step: Moment): boolean {
    const isMiss = step.label.action === 'edit' && step.failed
    if (step.fresh || last.result !== step.result || (last.changes !== step.changes && !isMiss)) return false
    return news - streak.news < (step.failed ? NEWS_THAT_EXCUSES_A_FAILURE : 1) && deeds === streak.deeds
  }

  return (step) => {
    if (step.kind === 'wait') return void streaks.clear()
    if (step.fresh) news++
    if (step.fresh && step.kind === 'action' && !step.failed) deeds++
    if (step.kind === 'edit') return undefined

    const streak = streaks.get(step.call)
    const last = streak?.steps.at(-1)
    // Calls of one reply were all made before any of their results was known.
    if (last?.reply === step.reply) return undefined
    const steps = streak && last && continues(streak, last, step) ? [...streak.steps, step] : [step]
    streaks.set(step.call, { steps, news, deeds })
    if (steps.length < (step.run?.check && !step.failed ? TIMES_FOR_A_PASS : TIMES)) return undefined
    return { pattern: 'repetition', explanation: explain(step, steps.length), steps }
  }
}

function explain({ outcome, label }: Moment, times: number): string {
  if (outcome === 'denied') return `The same call was denied ${times} times.`
  if (label.action === 'edit') return `The same edit failed ${times} times.`
  return `The same call gave the same result ${times} times, with no file changed in between.`
}
