/** How much the recorded output of real runners shrinks on its way to the model. */
import { expect, test } from 'vitest'
import { FIXTURES, missingFrom } from '../fixtures/output/index.mjs'
import { present } from '../fixtures/output/present'
import { percent, report, sum, whole } from './support/figures'
import { countTokens } from './support/ledger'

async function measure(fixture) {
  const { text } = await present(fixture.command, fixture.output)
  expect(missingFrom(text, fixture), fixture.name).toEqual([])
  return { ...fixture, printed: countTokens(fixture.output), shown: countTokens(text) }
}

function row(label, runs) {
  const total = (some, key) => sum(some.map((run) => run[key]))
  const saved = (some) => percent(1 - total(some, 'shown') / total(some, 'printed'))
  const plain = runs.filter(({ name }) => name.endsWith('-default'))
  return [label, runs.length, whole(total(runs, 'printed')), whole(total(runs, 'shown')), saved(runs), saved(plain)]
}

test('output', async () => {
  const runs = await Promise.all(FIXTURES.map(measure))
  const runsOf = (name) => runs.filter(({ runner }) => runner === name)
  const runners = [...new Set(runs.map(({ runner }) => runner))]
  report('output', [
    ['Runner', 'Runs', 'Tokens printed', 'Tokens shown', 'Saved', 'Saved with default flags'],
    ...runners.map((name) => row(name, runsOf(name))),
    row('All', runs),
  ])
})
