import { expect, test } from 'vitest'
import { chatInGit, crash, edit, json, read, write } from '../support/built-ins'
import { writeFiles } from '../support/files'
import { gate, transcript } from '../support/team'

const FILES = { 'a.txt': 'one\n', 'check.sh': 'echo ran > check.log; ! grep BUG a.txt' }
const COMMAND = `/compose ${json({ task: 'Count on', checks: ['sh check.sh'] })}`
const APPROVE = json({ approved: true, blockers: [], summary: 'Sound.' })
const planning = (...tasks) => ({
  Brainstorm: ['Keep it small.'],
  'Design the work': [
    json({ title: 'Count', tasks: tasks.map(([id, ...after]) => ({ id, brief: `PART_${id}`, after })) }),
  ],
})
const changing = (from, to) => [read('a.txt'), edit('a.txt', from, to), 'Done.']

test('builds tasks in order, has a conflict resolved, and merges after a stop without paying twice', async () => {
  const held = gate('Never.')
  const chat = await chatInGit(FILES, {
    ...planning(['c', 'a', 'b'], ['a'], ['b']),
    'Resolve the merge': [read('a.txt'), write('a.txt', 'two three\n'), 'Resolved.'],
    PART_a: changing('one', 'two'),
    PART_b: changing('one', 'three'),
    PART_c: [read('a.txt'), held, write('c.txt', 'c'), 'Done.'],
    'Review this': [APPROVE],
  })
  const stopped = chat.run(COMMAND)
  expect(transcript(await held.reached)).toContain('two three')
  chat.session.send({ type: 'cancel' })
  expect((await stopped).report).toMatch(/left these worktrees.*workflow discard compose-all.*compose-task-c/s)
  expect(chat.isUntouched()).toBe(true)

  const { outcome, report } = await chat.run('/workflow resume')
  expect(report).toMatch(/^\*\*Merged.*conflict in a.txt.*\| sh check.sh \| passed \| passed \|$/s)
  expect(outcome).toBe('done')
  expect(transcript(chat.asked['Resolve the merge'][1])).toContain('<<<<<<<')
  expect([chat.read('a.txt'), chat.git('ls-files', '-co')]).toEqual(['two three\n', 'a.txt\nc.txt\ncheck.sh\n'])
  expect(Object.values(chat.asked).map(({ length }) => length)).toEqual([1, 1, 3, 3, 3, 4, 1])
  expect(chat.branches()).toEqual([])
})

test('checks each fix again, and keeps work that still fails on its branch', async () => {
  const chat = await chatInGit(FILES, {
    ...planning(['a']),
    PART_a: changing('one', 'two'),
    'Review this': [json({ approved: true, blockers: ['It skips three.'], summary: 'Nearly.' }), APPROVE],
    'A reviewer found:\nIt skips three.': changing('two', 'BUG'),
    'passed before the work began': ['All fixed.'],
  })
  const { outcome, report } = await chat.run(COMMAND)
  expect(report).toMatch(/^\*\*Not merged.*Fix round 2.*\| passed \| failed \|.*BUG.*workflow merge/s)
  expect([outcome, chat.isUntouched(), chat.asked['Review this'].length]).toEqual(['failed', true, 1])
  expect(chat.git('show', `${chat.branches()[0]}:a.txt`)).toBe('BUG\n')
})

test("a crashed reviewer has not approved; a conflict with the user's edit is resolved and reviewed again", async () => {
  const chat = await chatInGit(FILES, {
    ...planning(['a']),
    PART_a: changing('one', 'two'),
    'Review this': [crash, 'Fine.', 'Yes.', 'Really.', crash, APPROVE, APPROVE],
    'Resolve the merge': [read('a.txt'), write('a.txt', 'mine two\n'), 'Resolved.'],
  })
  expect(await chat.run(COMMAND)).toMatchObject({ outcome: 'failed', report: expect.stringContaining('not approved') })
  expect(chat.isUntouched()).toBe(true)

  chat.write({ 'a.txt': 'mine\n' })
  expect((await chat.run('/workflow resume')).report).toMatch(/^\*\*Merged.*conflicts with your changes/s)
  expect(transcript(chat.asked['Review this'].at(-1))).toContain('+mine two')
  expect([chat.read('a.txt'), chat.branches()]).toEqual(['mine two\n', []])
})

test("finds the project's tests, and aborts on a cycle", async () => {
  const files = { 'a.test.js': '' }
  const chat = await chatInGit(files, planning(['a', 'b'], ['b', 'a']), { choices: ['Count on'] })
  expect((await chat.run('/compose')).report).toMatch(/cycle.*\| node --test \| passed \| not run \|/s)
  expect(chat.view().items[1].child.items[0]).toMatchObject({ label: { action: 'ask' }, facts: ['Count on'] })
  expect([chat.requests.length, chat.branches()]).toEqual([2, []])
})

test('spends nothing without a task, or a check that can verify it', async () => {
  const settings = { permission: { bash: { 'make *': 'deny' } } }
  const choices = []
  const chat = await chatInGit(FILES, {}, { choices, settings })
  for (const args of ['', 'Count on', '{"task": "Count on", "check": "true"}'])
    expect((await chat.run(`/compose ${args}`)).report).toContain('Use `/compose')
  expect((await chat.run('/compose {"task": "Count on", "checks": "make"}')).report).toContain('could not run')
  choices.push('Leave it out')
  expect((await chat.run('/compose {"task": "Count on", "checks": "false"}')).report).toContain('No check is left')
  expect(chat.requests).toEqual([])
})

test('resuming retries only the task that failed, and verifies again what the user has edited since', async () => {
  const chat = await chatInGit(FILES, {
    ...planning(['a'], ['b']),
    PART_a: [crash, crash, write('c.txt', 'c'), 'Done.'],
    PART_b: [crash, write('b.txt', 'b'), 'Done.'],
    'Review this': [crash, crash, APPROVE, APPROVE],
    'passed before the work began': changing('BUG', 'fixed'),
  })
  expect((await chat.run(COMMAND)).report).toContain('not finished: a.')
  expect((await chat.run('/workflow resume')).report).toContain('The reviewer failed')
  writeFiles(chat.worktree('all'), { 'a.txt': 'BUG\n' })
  expect((await chat.run('/workflow resume')).report).toMatch(/^\*\*Merged.*verified again.*Fix round 1/s)
  expect([chat.read('a.txt'), chat.read('c.txt'), chat.asked.PART_b.length]).toEqual(['fixed\n', 'c', 3])
})

test('an ignored file cannot make a check pass, and is kept and named', async () => {
  const chat = await chatInGit(
    { '.gitignore': 'dist/\n' },
    {
      ...planning(['a']),
      PART_a: [write('main.js', ''), write('dist/task.js', ''), 'Done.'],
      'Fix what': [write('dist/fix.js', ''), 'Done.', 'Done.'],
    },
  )
  const { report } = await chat.run(`/compose ${json({ task: 'T', checks: 'test ! -f main.js || test -d dist' })}`)
  expect(report).toMatch(/^\*\*Not merged.*did not pass.*compose-task-a.*dist.*task.*ignored/s)
  expect(chat.branches()).toHaveLength(2)
})
