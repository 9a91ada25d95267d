import type { FromWebview } from '../../src/protocol/sidebar'
import { DONE, mayRun, PLAN, START, TASKS, user } from './events'
import { CHANGES, COMPOSING } from './scenes'
import { expect, test } from './sidebar'

const configure = (mode: string): FromWebview => ({ type: 'command', command: { type: 'configure', mode } })

test('the switcher asks for a mode, and shows the one that the chat is in, with its model', async ({
  sidebar,
  page,
}) => {
  const mode = page.getByRole('combobox', { name: 'Mode' })
  await sidebar.open()
  await sidebar.setOffer()
  await mode.selectOption('compose')
  await sidebar.expectPosted(configure('compose'))
  await sidebar.emit({ type: 'mode', name: 'compose' })
  await expect(sidebar.button('Model: gpt-5.5-pro')).toBeVisible()

  await sidebar.emit({ type: 'mode', name: 'deleted' })
  await expect(mode).toHaveValue('deleted')
  await expect(sidebar.button('Model: gpt-5.5')).toBeVisible()
})

test('Tab cycles the modes, faster than the host answers too, and the change is announced', async ({
  sidebar,
  page,
}) => {
  await sidebar.open([{ type: 'mode', name: 'plan' }])
  await sidebar.setOffer()
  await sidebar.message.press('Tab')
  await page.keyboard.press('Tab')
  await sidebar.expectPosted(configure('compose'), configure('build'))
  await sidebar.emit({ type: 'mode', name: 'build' })
  await expect(page.locator('[aria-live]', { hasText: 'Build mode' })).toContainText('Escape and then Tab')
  await expect(sidebar.message).toBeFocused()
})

test('Tab moves on after Escape, with Shift, from a draft and during a turn', async ({ sidebar, page }) => {
  const mode = page.getByRole('combobox', { name: 'Mode' })
  await sidebar.open([user('Hello')])
  await sidebar.setOffer()
  await sidebar.message.press('Escape')
  await page.keyboard.press('Tab')
  await expect(mode).toBeFocused()

  await sidebar.message.press('Shift+Tab')
  await expect(sidebar.message).not.toBeFocused()

  await sidebar.message.fill('Half a thought')
  await page.keyboard.press('Tab')
  await expect(mode).toBeFocused()

  await sidebar.emit(START)
  await sidebar.message.fill('')
  await page.keyboard.press('Tab')
  await expect(mode).toBeFocused()
  await sidebar.expectPosted()
})

test('a plan waits, once its turn ends, to be opened or approved, and the draft is kept', async ({ sidebar, page }) => {
  const card = page.getByRole('region', { name: 'Plan to approve' })
  await sidebar.open([START, { type: 'work', work: { proposal: { ...PLAN, title: '<b>Discounts</b>' } } }])
  await expect(card).toBeHidden()
  await sidebar.emit(DONE)
  await expect(card).toContainText(/<b>Discounts<\/b>.*Any other message is feedback/s)

  await sidebar.message.fill('Later')
  await sidebar.button('Open').click()
  await sidebar.button('Approve').click()
  await sidebar.expectPosted(
    { type: 'open', location: { path: PLAN.path } },
    { type: 'send', text: '/approve', attachments: [], withSelection: false, steer: false },
  )
  await sidebar.emit({ type: 'work', work: { proposal: { ...PLAN, approved: true } } })
  await expect(card).toBeHidden()
  await expect(sidebar.message).toHaveValue('Later')
})

test('the tree shows each task’s status and what it still waits for, and folds to the current one', async ({
  sidebar,
  page,
}) => {
  const tasks = page.getByRole('region', { name: 'Tasks' })
  await sidebar.open([{ type: 'work', work: { tasks: TASKS } }])
  await expect(tasks.getByRole('listitem')).toHaveText([
    'T1 Model the discounts',
    'T2 Apply them at checkout',
    'T2.1 Round once, at the end of the sum',
    'T2.2 Refunds · waits for T2.1',
    'T3 Gift cards',
    'T4 Document it · waits for T2',
  ])
  await expect(tasks.getByRole('listitem').nth(3).getByRole('img')).toHaveAccessibleName('Blocked')
  await sidebar.button('Tasks 2 of 6').click()
  await expect(tasks).toHaveText('Tasks Round once, at the end of the sum 2 of 6')
})

test('the phase shows only in compose mode', async ({ sidebar, page }) => {
  const phases = page.getByRole('list', { name: 'Phases' })
  await sidebar.open(COMPOSING)
  await expect(phases.locator('[aria-current]')).toHaveText('Implement')
  await sidebar.emit({ type: 'mode', name: 'build' })
  await expect(phases).toBeHidden()
})

test('at 280 by 600, tasks and changes give way to a question', async ({ sidebar, page }) => {
  await page.setViewportSize({ width: 280, height: 600 })
  await sidebar.open([START, user('Go'), ...COMPOSING, mayRun('test', 'npm test')])
  await sidebar.receive({ type: 'changes', files: CHANGES })
  await expect(sidebar.button(/^Tasks/)).toHaveAttribute('aria-expanded', 'false')
  await sidebar.button(/^Tasks/).click()
  for (const name of ['Allow once', 'Deny', /^Tasks/, 'Keep all', 'Stop', 'Send', /^Context and cost/])
    await expect(sidebar.button(name)).toBeInViewport({ ratio: 0.95 })
  await expect(sidebar.transcript).toBeInViewport()
})
