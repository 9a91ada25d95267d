/** How many stuck traces are paused, and how many healthy ones, by Tiller and by MiMoCode's three rules. */
import { expect, test } from 'vitest'
import { heldOut, tuning } from '../fixtures/traces'
import { mimocodeRule } from '../fixtures/traces/mimocode'
import { playTrace } from '../fixtures/traces/play'
import { report } from './support/figures'

const isStuck = ({ label }) => label !== 'healthy'

function score(results, wasPaused) {
  const share = (some) => `${some.filter(wasPaused).length} of ${some.length}`
  return [share(results.filter(isStuck)), share(results.filter((result) => !isStuck(result)))]
}

/** A loop that is paused only at its end, for want of tests, was missed. */
const byTiller = ({ label, found }) =>
  found !== 'healthy' && (found !== 'unverified' || [found, 'healthy'].includes(label))

test('stuck', async () => {
  const results = []
  for (const trace of [...tuning, ...heldOut]) results.push({ ...trace, found: await playTrace(trace) })
  const sets = { Tuning: results.slice(0, tuning.length), 'Held out': results.slice(tuning.length), All: results }
  report('stuck', [
    ['Traces', 'Tiller: caught', 'Tiller: false pauses', 'MiMoCode’s rules: caught', 'MiMoCode’s rules: false pauses'],
    ...Object.entries(sets).map(([name, set]) => [
      name,
      ...score(set, byTiller),
      ...score(set, ({ steps }) => mimocodeRule(steps)),
    ]),
  ])
  const wrong = results.filter((result) => byTiller(result) !== isStuck(result))
  expect(wrong.filter((result) => !isStuck(result)).map(({ title }) => title)).toEqual([])
  expect(wrong.length, wrong.map(({ title }) => title).join('\n')).toBeLessThanOrEqual(
    results.filter(isStuck).length / 10,
  )
})
