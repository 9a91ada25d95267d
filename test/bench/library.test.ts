/** The time that the library takes for itself. */
import { test } from 'vitest'
import { LIBRARY } from './support/agents'
import { machine, median, ms, RUNS, report } from './support/figures'
import { medianStep } from './support/player'
import { repositoryOf, runAgent } from './support/run-agent'
import { scenario } from './work/scenarios'

const ROWS = [
  ['Import', (run) => Number(run.stdout)],
  ['Start of Node to first request', (run) => run.startMs],
  ['Median step', (run) => medianStep(run.steps)],
  ['Answer to exit', (run) => run.exitMs],
]

test('a task', async () => {
  const work = scenario('task', 1)
  const { env } = repositoryOf(work.files)
  const runs = []
  while (runs.length <= 2 * RUNS)
    runs.push(await runAgent(work, { agent: LIBRARY, project: { ...repositoryOf(work.files), env } }))
  // The first run sets up the home, and does not count.
  const rows = ROWS.map(([label, figure]) => [label, ms(median(runs.slice(1).map(figure)))])
  report('library', [['`task`', 'Library'], ...rows], machine())
})
