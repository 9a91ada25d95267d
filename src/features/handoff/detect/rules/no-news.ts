/** Stretches in which no file changes and nothing new comes to light, although no one call repeats. */
import { isLookup, type Moment, type Rule } from '../step'

const REPLIES = 10
/** A turn has no fixed budget, so the measure is its share of what the turn has spent. */
const SHARE_OF_TOKENS = 0.4
/** So many are too many, however much came before. */
const REPLIES_AT_MOST = 20

const LATE = 15
/** Searches alone may be an audit, and reads alone a review. */
const OF_EACH_KIND = 3

/** Keeps one step for each reply that `counts`, since the last news, change or wait. */
function stretch(counts: (step: Moment) => boolean, judge: (steps: Moment[], step: Moment) => ReturnType<Rule>): Rule {
  let steps: Moment[] = []
  return (step) => {
    const last = steps.at(-1)
    if (step.fresh || step.kind === 'wait' || last?.changes !== step.changes) steps = []
    if (step.fresh || !counts(step) || last?.reply === step.reply) return undefined
    steps = [...steps.slice(1 - REPLIES_AT_MOST), step]
    return steps.length >= REPLIES ? judge(steps, step) : undefined
  }
}

/** Different attempts that all end as earlier ones did. A denial, or a probe that fails in silence, only answers a question. */
export const fruitless = (): Rule =>
  stretch(
    ({ kind, silent, outcome }) => kind === 'action' && !silent && outcome !== 'denied',
    (steps, { tokens }) => {
      const share = 1 - (steps[0]?.tokens ?? 0) / tokens
      if (steps.length < REPLIES_AT_MOST && !(share >= SHARE_OF_TOKENS)) return undefined
      const explanation = `${steps.length} attempts in a row changed no file and gave no new result.`
      return { pattern: 'noProgress', explanation, steps }
    },
  )

export const lost = (): Rule =>
  stretch(isLookup, (steps, { reply }) => {
    const reads = steps.filter(({ kind }) => kind === 'read').length
    if (reply < LATE || Math.min(reads, steps.length - reads) < OF_EACH_KIND) return undefined
    const explanation = `${steps.length} searches and re-reads in a row turned up nothing new.`
    return { pattern: 'lost', explanation, steps }
  })
