/** How well skills are matched to held-out, model-labelled prompts, and how long the ranker takes. */
import { expect, test } from 'vitest'
import { createRanker } from '../../src/core/search'
import { catalogue, crowd, matcher, outcomes } from '../fixtures/skill-match'
import heldOut from '../fixtures/skill-match/held-out.json'
import { machine, median, ms, RUNS, report } from './support/figures'

const wanted = Object.values(heldOut.wanted).flat()
const prompts = [...wanted, ...heldOut.nothing]

async function accuracy(skills) {
  const result = outcomes(await matcher(skills), heldOut)
  expect.soft(result.wrongLoads.length / prompts.length, result.wrongLoads.join('\n')).toBeLessThan(0.02)
  const share = (some, all) => `${some.length} of ${all.length}`
  return [
    skills.length,
    share(result.wrongLoads, prompts),
    share(result.rightLoads, wanted),
    share(result.rightSuggestions, wanted),
    share(result.needlessSuggestions, heldOut.nothing),
  ]
}

async function medianTime(inputs, work) {
  const durations = []
  for (const input of inputs) {
    const start = performance.now()
    await work(input)
    durations.push(performance.now() - start)
  }
  return ms(median(durations))
}

test('skills', async () => {
  report('skills', [
    ['Skills', 'Wrong loads', 'Right loads', 'Right suggestions', 'Needless suggestions'],
    await accuracy(catalogue),
    await accuracy(crowd),
  ])
})

test('search', async () => {
  const match = await matcher(crowd)
  const large = await createRanker(Array(4).fill(crowd).flat(), ({ name, description }) => ({
    name,
    text: description,
  }))
  const log = prompts.join('\n').repeat(30).slice(0, 100_000)
  report(
    'search',
    [
      ['Work', 'Median'],
      ['Index 500 skills', await medianTime(Array(RUNS).fill(crowd), matcher)],
      ['Match a prompt among 500', await medianTime(prompts, match)],
      ['Match a 100 KB prompt among 500', await medianTime(Array(RUNS).fill(log), match)],
      ['Search 2,000', await medianTime(prompts, (prompt) => large.search(prompt, 5))],
    ],
    machine(),
  )
})
