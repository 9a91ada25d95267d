import type { Usage } from '../../src/protocol/entries'
import type { FromWebview, Mention } from '../../src/protocol/sidebar'
import { reply, START, user } from './events'
import { expect, test } from './sidebar'

const CANCEL: FromWebview = { type: 'command', command: { type: 'cancel' } }
const REFRESH: FromWebview = { type: 'refreshOffer' }

const sent = (text: string, more: { steer?: boolean; withSelection?: boolean } = {}): FromWebview => ({
  type: 'send',
  text,
  attachments: [],
  withSelection: false,
  steer: false,
  ...more,
})
const file = (path: string): Mention => ({ insert: `@${path}`, label: path, detail: '', kind: 'file' })

test('Enter sends, Shift+Enter grows the box by a line, and a blank message is not sent', async ({ sidebar, page }) => {
  await sidebar.open()
  await sidebar.message.fill('  ')
  await page.keyboard.press('Enter')
  await expect(sidebar.button('Send')).toBeDisabled()

  await sidebar.message.fill('one')
  const height = (): Promise<number> => sidebar.message.evaluate((box) => box.clientHeight)
  const oneLine = await height()
  await page.keyboard.press('Shift+Enter')
  await page.keyboard.type('two')
  expect(await height()).toBeGreaterThan(oneLine)
  await page.keyboard.press('Enter')
  await sidebar.expectPosted(sent('one\ntwo'))
  await expect(sidebar.message).toHaveValue('')
})

test('during a turn Send queues, Ctrl+Enter steers, and Escape or Stop cancels', async ({ sidebar, page }) => {
  await sidebar.open([START])
  await sidebar.message.fill('later')
  await sidebar.button('Send').click()
  await page.keyboard.type('now')
  await page.keyboard.press('ControlOrMeta+Enter')
  await page.keyboard.press('Escape')
  await sidebar.button('Stop').click()
  await sidebar.expectPosted(sent('later'), sent('now', { steer: true }), CANCEL, CANCEL)
})

test('Enter and Escape during an IME composition belong to the IME', async ({ sidebar, page }) => {
  await sidebar.open([START])
  await sidebar.message.focus()
  const ime = await page.context().newCDPSession(page)
  await ime.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 })
  for (const key of ['Escape', 'Enter']) await ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key })
  await ime.send('Input.insertText', { text: '日本' })
  // Safari's order: the composition has ended by the time its Enter arrives.
  await ime.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 })
  await page.keyboard.press('Enter')
  await sidebar.expectPosted(sent('日本'))
})

test('Up recalls the last message, but only into an empty box', async ({ sidebar }) => {
  await sidebar.open([user('First'), user('Second'), reply('Done.')])
  await sidebar.message.press('ArrowUp')
  await expect(sidebar.message).toHaveValue('Second')
  await sidebar.message.fill('New')
  await sidebar.message.press('ArrowUp')
  await expect(sidebar.message).toHaveValue('New')
})

test('@ offers the latest query’s mentions, and completes one by keyboard in mid-sentence', async ({
  sidebar,
  page,
}) => {
  await sidebar.open()
  await sidebar.message.fill('Fix  today')
  for (const _ of ' today') await page.keyboard.press('ArrowLeft')
  await page.keyboard.type('@c')
  await sidebar.expectPosted({ type: 'findMentions', query: '' }, { type: 'findMentions', query: 'c' })
  await sidebar.receive({ type: 'mentions', query: 'c', mentions: [file('cart.ts'), file('coupon.ts')] })
  await sidebar.receive({ type: 'mentions', query: '', mentions: [file('stale.ts')] })

  await page.keyboard.press('ArrowDown')
  const active = await sidebar.message.getAttribute('aria-activedescendant')
  await expect(page.getByRole('option', { selected: true }).and(page.locator(`#${active}`))).toHaveText('coupon.ts')
  await page.keyboard.press('Enter')
  await page.keyboard.type('a@b ')
  await expect(sidebar.message).toHaveValue('Fix @coupon.ts a@b today')
  await sidebar.expectPosted()
})

test('/ offers commands, which are sent as ordinary text', async ({ sidebar, page }) => {
  await sidebar.open()
  await sidebar.message.fill('/n')
  await expect(page.getByRole('listbox').getByRole('option')).toHaveText([/^\/new/, /^\/rename/])
  await page.getByRole('option', { name: '/rename' }).click()
  await page.keyboard.type('Cart')
  await page.keyboard.press('Enter')
  await page.keyboard.type('/new')
  await page.keyboard.press('Enter')
  await sidebar.expectPosted(REFRESH, sent('/rename Cart'), REFRESH, sent('/new'))
})

test('Escape closes a popup without stopping the turn', async ({ sidebar, page }) => {
  await sidebar.open([START])
  await sidebar.message.fill('/')
  await expect(page.getByRole('listbox', { name: 'Commands' })).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(page.getByRole('listbox')).toHaveCount(0)
  await sidebar.expectPosted(REFRESH)
})

test('the editor’s selection goes with one message, unless it is dismissed', async ({ sidebar }) => {
  const send = async (text: string): Promise<void> => {
    await sidebar.message.fill(text)
    await sidebar.message.press('Enter')
  }
  await sidebar.open([], { selection: 'cart.ts:3-9' })
  await sidebar.button('Remove cart.ts:3-9').click()
  await send('a')
  await sidebar.setState({ selection: 'cart.ts:4-5' })
  await send('b')
  await send('c')
  await sidebar.expectPosted(sent('a'), sent('b', { withSelection: true }), sent('c'))
})

test('the draft and its attachments survive hiding the view', async ({ sidebar }) => {
  await sidebar.open()
  await sidebar.message.fill('Explain')
  await sidebar.button(/^Model/).focus()
  await sidebar.receive({ type: 'compose', text: 'this', attachments: [{ label: 'a.ts:1', text: 'x' }] })
  await expect(sidebar.message).toBeFocused()
  await sidebar.open()
  await expect(sidebar.message).toHaveValue('Explain\nthis')
  await expect(sidebar.button('Remove a.ts:1')).toBeVisible()
})

test('the meter labels estimates, never calls an unknown price free, and opens to a breakdown', async ({
  sidebar,
  page,
}) => {
  const meter = sidebar.button(/^Context and cost/)
  const usage: Usage = { input: 1900, cached: 950, output: 100 }
  await sidebar.open([reply('a', { usage: { ...usage, estimated: true } })])
  await expect(meter).toHaveText('~2K tokens · cost unknown')
  await sidebar.emit(reply('b', { usage: { ...usage, cost: 0.25 }, contextWindow: 8000 }))
  await expect(meter).toHaveText('25% · $0.25 + unknown')

  await meter.click()
  await expect(page.locator('dl')).toContainText('Cache hit rate 50%')
  await page.keyboard.press('Escape')
  await expect(page.locator('dl')).toHaveCount(0)
})
