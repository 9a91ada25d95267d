import type { WorkflowRun } from '../../src/protocol/entries'
import type { SessionEvent } from '../../src/protocol/events'
import { DONE, START, spent, user } from './events'
import { expect, test } from './sidebar'

const RUN: WorkflowRun = {
  id: 'a',
  name: 'research-experiment',
  args: '',
  state: 'running',
  phases: ['Baseline', 'A <b>long</b> phase of the work', 'Audit'],
  agents: { running: 2, done: 11, failed: 1 },
  spent: { tokens: 123_456, cost: 0.42 },
}
const running = (change: Partial<WorkflowRun> = {}): SessionEvent => ({ type: 'workflow', run: { ...RUN, ...change } })
const said = (text: string) => ({ type: 'send' as const, text, attachments: [], withSelection: false, steer: false })

test('the dock shows a run in a narrow view; it is cancelled, resumed after a crash, and merged', async ({
  sidebar,
  page,
}) => {
  const card = page.getByRole('region', { name: 'Workflow' })
  await page.setViewportSize({ width: 280, height: 600 })
  await sidebar.open([START, user('/research-experiment'), running()])
  await expect(card).toContainText('2 working · 11 done · 1 failed · 123.5K tokens · $0.42')
  await sidebar.emit(spent('agent', 0.42))
  await expect(sidebar.button(/^Context and cost/)).toHaveText('12.4K used · $0.42')
  await expect(card.locator('[aria-current]')).toHaveText('Audit')
  expect(await card.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)
  await sidebar.button('Cancel the workflow').press('Enter')

  await sidebar.emit(DONE)
  await sidebar.button('Resume the workflow').press('Enter')
  await sidebar.emit(running({ state: 'done', kept: ['best-1a2b3c'] }))
  await sidebar.button('Merge best-1a2b3c').press('Enter')
  await sidebar.expectPosted(
    { type: 'command', command: { type: 'cancel' } },
    said('/workflow resume'),
    said('/workflow merge best-1a2b3c'),
  )
})
