import { expect, test } from 'vitest'
import { chatInGit, crash, read, write } from '../support/built-ins'
import { until } from '../support/chat'
import { writeFiles } from '../support/files'
import { create, orchestrate } from '../support/orchestrator'
import { transcript } from '../support/team'
import { META, withJob, workflowChat } from '../support/workflow'

const NESTED = `${META}const outer = worktree('outer')
const inner = worktree('inner', { from: outer })
await agent('Writer', { worktree: inner })
if (!(await agent('Gate', { tools: [] }))) throw new Error('Shut.')
`

async function stopped(rest) {
  const parts = { Writer: [write('b.txt', 'b'), 'Done.'], Gate: [crash, 'Open.'] }
  const chat = await chatInGit({ '.tiller/workflows/job.js': NESTED + rest }, parts)
  const { error, report } = await chat.run('/job')
  expect([error, chat.branches().length]).toEqual([expect.stringContaining('Shut.'), 2])
  return { ...chat, discard: /\/workflow discard [\w-]+/.exec(report)[0] }
}

test('a resumed run tells of worktrees that it never names again, and keeps the parent of one with work', async () => {
  const chat = await stopped('')
  expect((await chat.run('/workflow resume')).report).toMatch(/not merged.*job-outer.*job-inner/s)
  await chat.run(chat.discard)
  expect([chat.branches(), chat.git('worktree', 'list').trim().split('\n').length]).toEqual([[], 1])
})

test('a run does not go on in an empty worktree after the user has discarded its work', async () => {
  const chat = await stopped("await inner.merge('Inner')")
  await chat.run(chat.discard)
  expect((await chat.run('/workflow resume')).error).toContain('merged or removed since')
  expect(chat.branches()).toEqual([])
})

test('a script cannot merge what was edited while it was stopped', async () => {
  const chat = await stopped("await outer.merge('Outer')")
  writeFiles(chat.worktree('outer'), { 'c.txt': 'BUG' })
  for (const _ of [1, 2])
    expect((await chat.run('/workflow resume')).error).toContain('changed while the run was stopped')
  expect(chat.isUntouched()).toBe(true)
})

test("a rule that denies by the full path holds in a workflow's worktrees and a child's", async () => {
  const project = withJob(
    `const place = { worktree: worktree('inner', { from: worktree('outer') }) }
    const tries = [readFile('private/x', place), ...['cat private/x', 'grep -r H .', 'git show HEAD'].map((each) => exec(each, place))]
    return (await Promise.allSettled(tries)).map(({ reason }) => /forbids/.test(reason)).join()`,
    { 'private/x': 'HIDDEN' },
  )
  project.commit()
  const settings = { permission: { read: { [`${project.root}/private/**`]: 'deny' } } }
  expect((await (await workflowChat({}, { project, settings })).run('/job')).report).toBe('true,true,true,true')

  const parts = { Manage: [create('Alpha'), 'Started.', 'Done.'], Alpha: [read('private/x'), 'Done.'] }
  const chat = await orchestrate(parts, { project, settings })
  await chat.say('Manage this.')
  await until(() => expect(chat.asked.Manage).toHaveLength(3))
  expect(transcript(chat.asked.Alpha[1])).toContain('forbids reading')
})
