/** Usual and very large inputs through the command line, and the large ones through ACP and the library. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { startAgent } from '../support/acp'
import { tempProject } from '../support/files'
import { MODEL, startMockModel } from '../support/mock-model'
import { LIBRARY, TILLER } from './support/agents'
import { machine, median, ms, RUNS, report, size, sum } from './support/figures'
import { processTree, residentBytes } from './support/memory'
import { CASES, timeRow } from './work/sizes'

const asProcess = (agent) => async (project, baseUrl, prompt, onStart) => {
  const [program, ...args] = agent.command(baseUrl)
  const options = { cwd: project.root, env: project.env, stdio: ['ignore', 'ignore', 'pipe'] }
  const child = spawn(program, [...args, '-p', prompt], options)
  onStart(child)
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'exit')])
  expect(code, stderr).toBe(0)
}

async function overAcp(project, baseUrl, prompt, onStart) {
  const flags = ['--yes', '--base-url', baseUrl, '--model', MODEL]
  const { agent, child, exited } = await startAgent({ project, flags })
  onStart(child)
  const { sessionId } = await agent.request('session/new', { cwd: project.root, mcpServers: [] })
  const { stopReason } = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] })
  expect(stopReason).toBe('end_turn')
  child.stdin.end()
  await exited
}

async function measure(project, row, converse) {
  const runs = []
  const mock = await startMockModel()
  while (runs.length < RUNS) {
    let [peak, sampler] = [0]
    const sample = ({ pid }) => {
      sampler = setInterval(() => (peak = Math.max(peak, sum(processTree(pid).map(residentBytes)))), 50)
    }
    const time = await timeRow(mock, row, (prompt) => converse(project, mock.baseUrl, prompt, sample))
    clearInterval(sampler)
    runs.push({ time, peak })
  }
  mock.close()
  return `${ms(median(runs.map(({ time }) => time)))}, ${size(median(runs.map(({ peak }) => peak)))}`
}

test('sizes', { timeout: 1_800_000 }, async () => {
  const table = []
  for (const { fill, sizes, rows } of CASES) {
    const [usual, large] = Object.values(sizes).map((amount) => {
      const project = tempProject()
      fill(project, amount)
      return project
    })
    for (const [name, row] of Object.entries(rows)) {
      const cells = [await measure(usual, row, asProcess(TILLER))]
      for (const converse of [asProcess(TILLER), overAcp, asProcess(LIBRARY)])
        cells.push(await measure(large, row, converse))
      table.push([name, Object.keys(sizes).join('; '), ...cells])
    }
  }
  const heading = ['Time, peak memory', 'Usual; large', 'Usual', 'Large', 'Large, over ACP', 'Large, as a library']
  report('sizes', [heading, ...table], machine())
})
