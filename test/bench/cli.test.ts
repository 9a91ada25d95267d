/** The time and memory that the command line takes for itself. */
import { test } from 'vitest'
import { AGENTS } from './support/agents'
import { machine, median, ms, RUNS, report, size, times } from './support/figures'
import { medianStep } from './support/player'
import { repositoryOf, runAgent } from './support/run-agent'
import { chores, rounds } from './work/chores'
import { scenario } from './work/scenarios'

const ROWS = [
  ['Start to first request', (run) => run.startMs, ms, "half of pi's"],
  ['Median step', (run) => medianStep(run.steps), ms, "half of pi's"],
  ['Read', (run) => medianStep(run.steps, 'read'), ms],
  ['Edit', (run) => medianStep(run.steps, 'edit'), ms],
  ['Grep', (run) => medianStep(run.steps, 'grep'), ms],
  ['Test run, with its own start of Node', (run) => medianStep(run.steps, 'command'), ms],
  ['Peak memory', (run) => run.peakBytes, size, "under pi's"],
  ['Peak memory, without the programs that it starts', (run) => run.ownBytes, size],
]

test('a task', async () => {
  const work = scenario('task', 1)
  const runs = AGENTS.map(() => [])
  // Each agent keeps its home, and its first run, which sets that up, does not count.
  const homes = AGENTS.map(() => repositoryOf(work.files).env)
  // They take turns, so that a change in the machine's load falls on all alike.
  for (let round = 0; round <= 2 * RUNS; round++) {
    for (const [index, agent] of AGENTS.entries()) {
      const run = await runAgent(work, { agent, project: { ...repositoryOf(work.files), env: homes[index] } })
      if (round > 0) runs[index].push(run)
    }
  }
  const rows = ROWS.map(([label, figure, show, target = '']) => [
    label,
    target,
    ...runs.map((own) => show(median(own.map(figure)))),
  ])
  report('cli', [['`task`', 'Target', ...AGENTS.map(({ name }) => name)], ...rows], machine())
})

test('a long chat', async () => {
  const runs = []
  while (runs.length < RUNS) runs.push(await runAgent(chores(rounds(2000))))
  const rows = ['read', 'edit', 'command'].map((kind) => {
    const between = (from, to) => median(runs.map(({ steps }) => medianStep(steps.slice(from, to), kind)))
    const [early, late] = [between(100, 400), between(1700, 2000)]
    return [kind, ms(early), ms(late), times(late / early)]
  })
  report('long-chat', [['Step', 'Steps 101–400', 'Steps 1,701–2,000', 'Late to early'], ...rows], machine())
})
