import type { FromWebview } from '../../src/protocol/sidebar'
import { HARNESSES, onFile, PAUSED, reply, START, STUCK, step, user } from './events'
import { expect, test } from './sidebar'

const sent = (text: string): FromWebview => ({
  type: 'send',
  text,
  attachments: [],
  withSelection: false,
  steer: false,
})

test('the dialog gives the evidence as text, and leaves the focus where it was', async ({ sidebar, page }) => {
  const dialog = page.getByRole('dialog', { name: 'Handoff' })
  await sidebar.open([START, user('Fix it.')])
  await sidebar.message.fill('Half a thought')
  await sidebar.emit({ ...STUCK, explanation: 'It said <b>this</b> twice.' }, { type: 'turn_end', outcome: 'paused' })
  await expect(dialog.getByRole('heading')).toHaveText('Paused · No progress')
  await expect(dialog).toHaveAccessibleDescription('It said <b>this</b> twice.')
  await expect(dialog.getByRole('listitem')).toHaveText(['Edited src/cart.ts ×5', 'Ran npm test · failed ×5'])
  await expect(dialog).toContainText('14 steps · 182,400 tokens · $0.31 · 94 s')
  await expect(dialog.getByRole('button', { name: /^Hand off/ })).toHaveCount(0)
  await expect(sidebar.message).toBeFocused()

  await sidebar.emit(START)
  await expect(dialog).toBeHidden()
})

test('each way on asks the host for it', async ({ sidebar, page }) => {
  await sidebar.open([user('Fix it.'), ...PAUSED])
  await page.getByRole('textbox', { name: 'Hint (optional)' }).fill('Look at the rounding.')
  await page.keyboard.press('Enter')
  await expect(sidebar.message).toBeFocused()
  for (const name of ['Switch model', 'Rewind to before the loop', 'Stop here']) await sidebar.button(name).click()
  await sidebar.expectPosted(
    sent('Say briefly why that did not work, then take a different approach. Look at the rounding.'),
    { type: 'action', action: 'switchModel' },
    { type: 'messageAction', action: 'rewind', id: 'edit-1' },
    { type: 'command', command: { type: 'dismiss' } },
  )
  await sidebar.emit({ type: 'dismissed' })
  await expect(page.getByRole('dialog')).toBeHidden()
})

test('an edited brief outlasts the page, and goes to the chosen agent', async ({ sidebar, page }) => {
  const brief = page.getByRole('textbox', { name: 'Brief' })
  async function openBrief(stuck = STUCK): Promise<void> {
    await sidebar.open([user('Fix it.'), stuck])
    await sidebar.setOffer({ harnesses: HARNESSES })
    await page.getByText('Edit the brief').click()
  }
  await openBrief()
  await expect(brief).toHaveValue(STUCK.brief)
  await brief.fill('Only fix the rounding.')
  await openBrief()
  await sidebar.button('Hand off to Claude Code').click()
  await sidebar.expectPosted(sent('/claude-code Only fix the rounding.'))

  await openBrief({ ...STUCK, brief: 'Another pause.' })
  await expect(brief).toHaveValue('Another pause.')
})

test('on request it shows the brief, or says that no agent is available', async ({ sidebar, page }) => {
  await sidebar.open([user('Fix it.'), { ...STUCK, pattern: 'requested', steps: [], loopStart: undefined }])
  await expect(page.getByRole('dialog')).toContainText('No other agent is available')
  await expect(sidebar.button('Rewind to before the loop')).toBeHidden()
  await sidebar.setOffer({ harnesses: HARNESSES })
  await expect(page.getByRole('textbox', { name: 'Brief' })).toBeVisible()
})

test('a badge names what ran, and a rewind to a step counts steps', async ({ sidebar, page }) => {
  const edit = step(onFile('edit', 'src/cart.ts'))
  await sidebar.open([
    user('Fix it.'),
    ...edit,
    reply('All pass.'),
    { type: 'checks', state: 'failing', command: 'npm test' },
  ])
  await expect(sidebar.transcript).toContainText(/All pass.\s*Checks failing\s*npm test/)
  await sidebar.emit({ type: 'rewind', id: 'r', to: edit[1].callId, conversation: true, files: [] })
  await expect(page.getByText('Undid 1 step')).toBeVisible()
  await expect(sidebar.transcript).not.toContainText('Checks failing')
})
