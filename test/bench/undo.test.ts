/** What undo tracking adds to a step in a large project. */
import { renameSync } from 'node:fs'
import { expect, test } from 'vitest'
import { tempProject } from '../support/files'
import { machine, median, ms, RUNS, report, times } from './support/figures'
import { runAgent } from './support/run-agent'
import { chores } from './work/chores'

const FILES = 50_000
const THINK_MS = [0, 1000]
const flags = ['--json']

/** One chat. Work that a step leaves for later shows in the next, so every order is here, and so is the end. */
const CHAT = [
  ['log', 'First command of a chat'],
  ['read'],
  ['log'],
  ['log', 'Command after a command'],
  ['edit', 'Edit after a command'],
  ['edit', 'Edit after an edit'],
  ['append', 'Command after an edit'],
  ['edit', 'Edit of a file that the command just changed'],
  ['log'],
]
const work = chores(CHAT.map(([chore]) => chore))
/** Tracking cannot be turned off, so the baseline is the same chat with nothing in it to track. */
const untracked = chores(CHAT.map(([chore]) => (chore === 'read' || chore === 'edit' ? 'read' : 'echo')))

function largeRepository() {
  const filler = Array.from({ length: FILES - Object.keys(work.files).length }, (_, n) => [
    `packages/p${Math.floor(n / 500)}/d${Math.floor(n / 25) % 20}/f${n}.js`,
    `export const value${n} = ${n}\n`.repeat(20),
  ])
  const project = tempProject({ ...work.files, ...Object.fromEntries(filler) })
  project.git('init', '-q', '-b', 'main')
  // So many new objects set off a repack, which would go on in the background and slow what is being timed.
  project.git('config', 'gc.auto', '0')
  project.commit()
  return project
}

function timeGitStatus(project) {
  const start = performance.now()
  project.git('status')
  return performance.now() - start
}

/** Gives the time added to each step, and last to the end of the turn. */
async function addedMs(project, thinkMs) {
  project.write(work.files)
  const run = await runAgent(work, { project, thinkMs, flags })
  const events = run.stdout.trim().split('\n').map(JSON.parse)
  const recorded = events.filter(({ type, files }) => type === 'changed' && files.length === 1)
  expect(recorded).toHaveLength(work.steps.filter(({ kind }) => kind !== 'read').length)

  const base = await runAgent(untracked, { project: tempProject(untracked.files), flags })
  const added = [...run.steps.map((step, index) => step.ms - base.steps[index].ms), run.exitMs - base.exitMs]
  return { added, warnings: events.filter(({ type }) => type === 'notice').map(({ text }) => text) }
}

async function measure(project, beforeEach = () => {}) {
  const columns = THINK_MS.map(() => [])
  for (let round = 0; round < RUNS; round++) {
    for (const [column, thinkMs] of THINK_MS.entries()) {
      beforeEach()
      columns[column].push(await addedMs(project, thinkMs))
    }
  }
  return columns
}

test('undo', async () => {
  const project = largeRepository()
  // The first status after a commit also refreshes the index.
  timeGitStatus(project)
  const statusTimes = []
  const withGit = await measure(project, () => statusTimes.push(timeGitStatus(project)))
  renameSync(project.path('.git'), project.path('../git'))
  const columns = [...withGit, ...(await measure(project))]

  const status = median(statusTimes)
  const rows = [...CHAT, ['end', 'End of a turn after a command']].flatMap(([chore, label], index) => {
    const show = (added) => (chore === 'edit' ? ms(added) : `${ms(added)}, ${times(added / status)}`)
    const target = { edit: '10 ms', end: '' }[chore] ?? times(1.5)
    return label ? [[label, target, ...columns.map((runs) => show(median(runs.map(({ added }) => added[index]))))]] : []
  })
  const warnings = new Set(columns.flat().flatMap((run) => run.warnings.map((text) => ` Tiller warned: "${text}"`)))
  report(
    'undo',
    [['Time added', 'Target', 'Git, instant', 'Git, 1 s', 'No git, instant', 'No git, 1 s'], ...rows],
    `\`git status\` took ${ms(status)}. ${machine()}${[...warnings].join('')}`,
  )
})
