import { expect, test } from 'vitest'
import { chatInGit, crash, write } from '../support/built-ins'
import { META } from '../support/workflow'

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
