/** The time that `tiller acp` takes for itself, on the disk and through a client's files and terminals. */
import { test } from 'vitest'
import { EVERYTHING, startAgent } from '../support/acp'
import { MODEL, startMockModel } from '../support/mock-model'
import { machine, median, ms, RUNS, report } from './support/figures'
import { medianStep, play, WINDOW } from './support/player'
import { repositoryOf } from './support/run-agent'
import { scenario } from './work/scenarios'

const CLIENTS = { 'Own files and shell': {}, "The client's files and terminals": EVERYTHING }

const ROWS = [
  ['Start to first request', (run) => run.startMs],
  ['Median step', (run) => medianStep(run.steps)],
  ['Read', (run) => medianStep(run.steps, 'read')],
  ['Edit', (run) => medianStep(run.steps, 'edit')],
  ['Grep', (run) => medianStep(run.steps, 'grep')],
  ['Test run, with its own start of Node', (run) => medianStep(run.steps, 'command')],
]

async function runOverAcp(work, project, capabilities) {
  const mock = await startMockModel([], { contextWindow: WINDOW })
  const { steps, clock, verify } = play(mock, work, project.root)
  const startedAt = Date.now()
  const flags = ['--yes', '--base-url', mock.baseUrl, '--model', MODEL]
  const { agent, child, exited } = await startAgent({ project, capabilities, flags })
  const { sessionId } = await agent.request('session/new', { cwd: project.root, mcpServers: [] })
  await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: work.prompt }] })
  child.stdin.end()
  await exited
  mock.close()
  verify()
  return { steps, startMs: clock.firstRequest - startedAt }
}

test('a task over ACP', async () => {
  const work = scenario('task', 1)
  const clients = Object.values(CLIENTS)
  const runs = clients.map(() => [])
  const { env } = repositoryOf(work.files)
  // The first round sets up the home, and does not count.
  for (let round = 0; round <= RUNS; round++) {
    for (const [index, capabilities] of clients.entries()) {
      const run = await runOverAcp(work, { ...repositoryOf(work.files), env }, capabilities)
      if (round > 0) runs[index].push(run)
    }
  }
  const rows = ROWS.map(([label, figure]) => [label, ...runs.map((own) => ms(median(own.map(figure))))])
  report('acp', [['`task`', ...Object.keys(CLIENTS)], ...rows], machine())
})
