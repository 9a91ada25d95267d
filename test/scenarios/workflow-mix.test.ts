import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { chatInGit, crash, json, write } from '../support/built-ins'
import { installHarnesses, startHarnesses } from '../support/harness'
import { editing } from '../support/harness-chat'
import { transcript } from '../support/team'

beforeAll(installHarnesses, 600_000)

const FILES = { 'a.txt': 'one\n' }
const mix = (style, participants, check = 'grep -q good b.txt') =>
  `/mix ${json({ task: 'Count on', style, participants, checks: [check] })}`

/** Each model writes its own text, and then says that it is done. */
const entries = (texts) =>
  Array(2 * Object.keys(texts).length).fill(({ model, messages }) =>
    messages.at(-1).role === 'tool' ? 'All checks pass.' : write('b.txt', texts[model]),
  )

test('the checks decide a competition, and a judge sees only those that passed', async () => {
  const chat = await chatInGit(FILES, {
    'Implement this': entries({ ann: 'bad', bob: 'good, but long', cy: 'good' }),
    'Judge these': [json({ entry: 2, reason: 'Shorter.' })],
  })
  expect((await chat.run(mix('competition', ['ann', 'bob', 'cy']))).report).toMatch(/^\*\*Merged\*\* b.txt. cy won/)
  expect(transcript(chat.asked['Judge these'][0])).not.toMatch(/\+bad|\bbob\b/)
  expect([chat.read('b.txt'), chat.branches()]).toEqual(['good', []])
})

test('a tie that the judge fails to break is left to the user', async () => {
  const chat = await chatInGit(FILES, { 'Implement this': entries({ ann: 'good', bob: 'good' }), Judge: [crash] })
  expect((await chat.run(mix('competition', ['ann', 'bob']))).outcome).toBe('failed')
  expect([chat.isUntouched(), chat.branches().length]).toEqual([true, 2])
})

test('a pipeline hands notes and failures on, and a crashed reviewer has not approved', async () => {
  const chat = await chatInGit(
    FILES,
    {
      'Research this': ['NOTES'],
      NOTES: [write('c.txt', ''), 'Done.'],
      'b.txt fails': [write('b.txt', 'good'), 'Done.'],
      'Review a rival': [crash],
    },
    { choices: ['grep -q good b.txt'] },
  )
  const { outcome, report } = await chat.run('/mix pipeline ann,bob,cy Count on')
  expect(report).toMatch(/Repair \| passed the checks.*Review \| failed to finish/s)
  expect(chat.requests.map(({ model }) => model).join(' ')).toBe('ann bob bob bob bob cy')
  expect([outcome, chat.isUntouched(), chat.branches().length]).toEqual(['failed', true, 1])
})

test('a real harness implements and repairs in a debate, and a check that its rival names is asked about', async () => {
  const steps = [...editing('codex', 'one', 'two'), 'Done.', { create: 'b.txt', line: 'new' }, 'Repaired.']
  const clis = await startHarnesses({ codex: steps })
  onTestFinished(clis.close)
  const reviews = ['VERDICT: REJECT\nIt lacks b.txt.\nCheck: `node -e 1`', '**VERDICT: APPROVE**']
  const chat = await chatInGit(FILES, { 'Review a rival': reviews }, { env: { PATH: clis.PATH } })

  expect((await chat.run(mix('debate', ['codex', 'bob'], 'grep -q two a.txt'))).report).toMatch(/^\*\*Merged/)
  expect([chat.read('a.txt'), chat.read('b.txt'), chat.branches()]).toEqual(['two\n', 'new\n', []])
  expect(json(clis.codex.requests.at(-1))).toContain('It lacks b.txt.')
  expect(json(chat.of('journal'))).toMatch(/changed 1 file: `a.txt`\..*changed 1 file: `b.txt` \(added\)/)
  expect(chat.of('question').map(({ question }) => question.label.subject)).toEqual(['node -e 1'])
})

test('spends nothing without a task, a style, participants and a check', async () => {
  const chat = await chatInGit(FILES, {})
  for (const command of ['/mix', '/mix Count on', '/mix debate ann,bob Count on', mix('debate', ['ann'])])
    expect((await chat.run(command)).report).toContain('Use `/mix')
  expect(chat.requests).toEqual([])
})

test("a real harness's approval counts", async () => {
  const clis = await startHarnesses({ codex: ['VERDICT: APPROVE'] })
  onTestFinished(clis.close)
  const chat = await chatInGit(FILES, { Implement: [write('b.txt', 'good'), 'Done.'] }, { env: { PATH: clis.PATH } })
  expect((await chat.run(mix('debate', ['ann', 'codex']))).report).toMatch(/^\*\*Merged/)
})

test('a verdict with any doubt in it is no approval', async () => {
  const chat = await chatInGit(FILES, {
    'Implement this': [write('b.txt', 'good'), 'Done.'],
    'Repair the work': ['Done.', 'Done.'],
    'Review a rival': [
      'VERDICT: **REJECT**\nOnce it is fixed:\n> VERDICT: APPROVE',
      'It loses data. Otherwise:\nVERDICT: APPROVE',
      'VERDICT: APPROVE\nOn second thoughts, my verdict: *reject*',
    ],
  })
  expect((await chat.run(mix('debate', ['ann', 'bob']))).report.match(/did not approve/g)).toHaveLength(3)
  expect(chat.isUntouched()).toBe(true)
})

test('a conflict leaves the branch as it was, so it merges once the cause is gone', async () => {
  function approveLate() {
    chat.write({ 'b.txt': 'mine' })
    return 'VERDICT: APPROVE\nIt rejects bad input.'
  }
  const chat = await chatInGit(FILES, {
    'Implement this': [write('b.txt', 'good'), 'Done.'],
    'Review a': [approveLate],
  })
  expect((await chat.run(mix('debate', ['ann', 'bob']))).report).toContain('conflicts with your changes')
  chat.git('clean', '-f')
  await chat.run(`/workflow merge ${chat.branches()[0]}`)
  expect(chat.read('b.txt')).toBe('good')
})
