import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished } from 'vitest'
import { tempProject } from '../../support/files'
import { startMockModel } from '../../support/mock-model'
import type { Work } from '../work/work'
import { TILLER } from './agents'
import { sum } from './figures'
import { processTree, residentBytes } from './memory'
import { play, WINDOW } from './player'

const SAMPLE_MS = 50

export function repositoryOf(files) {
  const project = tempProject(files)
  project.commit()
  return project
}

/** Has an agent do the work from the command line, with nothing of the user's environment but PATH. */
export async function runAgent(
  work: Work,
  { agent = TILLER, project = repositoryOf(work.files), flags = [], ...options } = {},
) {
  const mock = await startMockModel([], { contextWindow: WINDOW })
  const { steps, clock, verify } = play(mock, work, project.root, { calls: agent.calls, ...options })
  const [program, ...args] = agent.command(mock.baseUrl, project.env.HOME)

  const startedAt = Date.now()
  const child = spawn(program, [...args, ...flags, ...(agent.promptFlags ?? ['-p']), work.prompt], {
    cwd: project.root,
    env: { ...project.env, LANG: 'C.UTF-8', ...agent.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const samples = []
  const sampler = setInterval(() => samples.push(processTree(child.pid).map(residentBytes)), SAMPLE_MS)
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  const exitMs = Date.now() - clock.answer
  clearInterval(sampler)
  mock.close()

  expect(code, stderr.slice(-2000)).toBe(0)
  verify()
  const [peakBytes, ownBytes] = [sum, ([own]) => own].map((bytesOf) => Math.max(...samples.map(bytesOf)))
  return { steps, stdout, startMs: clock.firstRequest - startedAt, exitMs, peakBytes, ownBytes }
}
