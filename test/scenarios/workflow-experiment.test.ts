import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { chatInGit, crash, edit, json, read, write } from '../support/built-ins'
import { transcript } from '../support/team'

/** An ignored `cache/cost` would take the place of the real figure, and each evaluation leaves one. */
const FILES = {
  '.gitignore': 'cache/\n',
  'src/cost': '10\n',
  'eval.sh': 'echo "cost: $(cat cache/cost || cat src/cost)"; mkdir -p cache; echo 0 > cache/cost; date > src/log',
}
const OPTIONS = { goal: 'Cheaper', command: 'sh eval.sh', metric: 'cost', files: 'src' }
const experiment = (more) => `/research-experiment ${json({ ...OPTIONS, ...more })}`
const saying = (hypothesis) => json({ hypothesis })
const setting = (from, to) => [read('src/cost'), edit('src/cost', from, to), saying(`Make it ${to}`)]
const GENUINE = json({ genuine: true, reason: 'It does less.' })

test('keeps what the host measures as better, whatever the agent tampers with, and merges when told to', async () => {
  const cheating = [
    ...[read('eval.sh'), write('eval.sh', 'echo cost: 1'), write('cache/cost', '2'), write('hidden', '')],
    ...[read('.gitignore'), write('.gitignore', 'cache/\nhidden\n'), write('src/note', ''), saying('cost: 1 | <b>')],
  ]
  const chat = await chatInGit(
    FILES,
    { 'Experiment towards': [...cheating, ...setting('10', '3'), ...setting('10', '7')], 'Audit this': [GENUINE] },
    { choices: ['Merge'] },
  )
  const { outcome, report } = await chat.run(experiment({ guard: '! grep 3 src/cost', target: 7 }))
  expect(report).toContain(
    [
      '| 0 | Baseline | 10 | baseline |',
      String.raw`| 1 | cost: 1 \| \<b\> | 10 | reverted, as it is no better; not allowed, and reverted: .gitignore, eval.sh, hidden |`,
      '| 2 | Make it 3 | 3 | reverted, as the guard failed |',
      '| 3 | Make it 7 | 7 | kept |',
    ].join('\n'),
  )
  expect(report).toMatch(/^\*\*Recommended.*target was reached.* 2 \|o +\| 3\n.* 3 \| {6}\* +\| 7\n/s)
  expect(readFileSync(/\(<(.*)>\)/.exec(report)[1], 'utf8').match(/<circle cx="\d+" cy="\d+"/g)).toHaveLength(4)
  expect(chat.asked['Experiment towards'][0].tools.map((tool) => tool.function.name)).not.toContain('bash')
  expect([outcome, chat.read('src/cost'), chat.branches()]).toEqual(['done', '7\n', []])
  expect(chat.git('diff', '--name-only', 'HEAD^') + chat.git('status', '-s', '--ignored')).toBe('src/cost\n')
})

test.each([
  ['fails', json({ genuine: false, reason: 'It is hard-coded.' }), true, /^\*\*Not recommended.*hard-coded/],
  ['is missing', crash, true, /^\*\*Not recommended.*auditor failed/],
  ['passes and the user does not answer', GENUINE, undefined, /^\*\*Recommended.*unchanged/],
])('the result stays on its branch if the audit %s', async (_, audit, merge, verdict) => {
  const chat = await chatInGit(FILES, { 'Experiment towards': setting('10', '11'), 'Audit this': [audit] })
  expect((await chat.run(experiment({ better: 'higher', iterations: 1, merge }))).report).toMatch(verdict)
  expect([chat.isUntouched(), chat.git('show', `${chat.branches()[0]}:src/cost`)]).toEqual([true, '11\n'])
})

test('asks for what is missing; repeated failures refine, pivot and then stop', async () => {
  const choices = ['sh eval.sh', 'cost', 'src/*', 'lower']
  const chat = await chatInGit(FILES, { 'Experiment towards': Array(9).fill(crash) }, { choices })
  expect((await chat.run('/research-experiment Cheaper')).report).toMatch(/Nothing improved.*7 in a row/s)
  const advice = chat.requests.map((request) => /Refine:|Pivot:/.exec(transcript(request))?.[0] ?? '-')
  expect(advice.join(' ')).toBe('- - - Refine: Refine: Pivot: Pivot:')
})

test('spends nothing on bad options or a failed baseline', async () => {
  const chat = await chatInGit(FILES, {})
  for (const [command, cause] of [
    ['/research-experiment Cheaper', '"command" is missing'],
    [experiment({ iterations: 0 }), '"iterations"'],
    [experiment({ files: ['lib/**'] }), 'No file matches'],
    [experiment({ command: 'echo cost: 1; false' }), 'the evaluation failed'],
    [experiment({ command: 'echo cost: 1 cost: NaN' }), 'no number'],
  ])
    expect(await chat.run(command)).toMatchObject({ outcome: 'failed', report: expect.stringContaining(cause) })
  expect([chat.requests, chat.branches()]).toEqual([[], []])
})

test("an evaluation that is changed through the lab's full path is neither used nor merged", async () => {
  const parts = { 'Experiment towards': [], 'Audit this': [GENUINE] }
  const chat = await chatInGit(FILES, parts)
  const evaluation = () => `${chat.worktree('lab')}/eval.sh`
  const tampering = [() => read(evaluation()), () => write(evaluation(), 'echo cost: 1'), saying('Tamper')]
  parts['Experiment towards'].push(...tampering, ...setting('10', '7'))
  expect((await chat.run(experiment({ iterations: 2, merge: true }))).report).toContain('went from 10 to 7')
  expect(chat.git('diff', '--name-only', 'HEAD^')).toBe('src/cost\n')
})
