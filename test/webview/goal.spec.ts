import type { Goal } from '../../src/protocol/entries'
import type { SessionEvent } from '../../src/protocol/events'
import type { FromWebview } from '../../src/protocol/sidebar'
import { DONE, START, user } from './events'
import { expect, test } from './sidebar'

const GOAL: Goal = {
  condition: `Every <b>page</b> in ${'docs/'.repeat(30)} has a title`,
  isCommand: false,
  round: 2,
  rounds: 12,
  verdict: 'Two pages still have none.',
}

const working = (goal?: Goal): SessionEvent => ({ type: 'work', work: { goal } })
const said = (text: string): FromWebview => ({
  type: 'send',
  text,
  attachments: [],
  withSelection: false,
  steer: false,
})

test('the dock shows the goal in a narrow view, and the keyboard resumes and clears it', async ({ sidebar, page }) => {
  const card = page.getByRole('region', { name: 'Goal' })
  await page.setViewportSize({ width: 280, height: 600 })
  await sidebar.open([START, user('/goal'), working(GOAL)])
  for (const text of [GOAL.condition, 'Round 2 of 12', 'Two pages still have none.'])
    await expect(card).toContainText(text)
  await expect(sidebar.button('Resume the goal')).toBeHidden()

  await sidebar.emit(DONE)
  expect(await card.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)
  await sidebar.button('Resume the goal').press('Enter')
  await sidebar.button('Clear the goal').press('Enter')
  await sidebar.expectPosted(said('/goal resume'), said('/goal clear'))
  await expect(sidebar.message).toBeFocused()

  await sidebar.emit(working())
  await expect(card).toBeHidden()
})
