import { EMPTY_CHAT } from '../../src/protocol/chat'
import type { ChildState } from '../../src/protocol/entries'
import type { SessionEvent } from '../../src/protocol/events'
import { reduce } from '../../src/protocol/reduce'
import type { ChildAction, FromWebview } from '../../src/protocol/sidebar'
import { ask, child, DONE, START, spent, user } from './events'
import { expect, test } from './sidebar'

const STATES: ChildState[] = [
  ...(['running', 'running', 'done', 'failed', 'merged', 'stuck'] as const),
  ...(['discarded', 'cancelled', 'interrupted', 'preparing', 'queued'] as const),
]

const asks = (id: string, from: string): SessionEvent =>
  ask({ id: 'q', kind: 'choice', text: 'Which currency?', options: ['Euro'], child: id, from })

const pressed = (action: ChildAction, id: string): FromWebview => ({ type: 'childAction', action, id })

test('a row follows its child from work to merge, and the keyboard reaches its actions', async ({ sidebar, page }) => {
  const board = page.getByRole('region', { name: 'Board' })
  const [cart, docs] = [board.getByRole('listitem').first(), board.getByRole('listitem').last()]
  await sidebar.open([START, user('Go'), child('a', 'Cart', 'running'), child('b', 'Docs', 'running'), DONE])
  await sidebar.emit({ type: 'child_progress', id: 'a', step: 'Editing <b>.ts', files: ['a.ts', 'b.ts'] })
  await sidebar.emit(spent('a', 0.25), spent('b'), asks('b', 'Docs'))
  await expect(cart).toContainText(/Working · Editing <b>\.ts.*build.*2 files.*\$0\.25/)
  await expect(docs).toContainText(/Waiting for you.*12\.4K tokens/)
  await expect(page.getByRole('region', { name: 'Question' })).toContainText('From: Docs')

  for (const name of ['Open Cart', 'Diff Cart', 'Cancel Cart']) await sidebar.button(name).press('Enter')
  await sidebar.emit(child('a', 'Cart', 'cancelled'))
  await expect(sidebar.button('Open Cart')).toBeFocused()
  for (const name of ['Resume Cart', 'Merge Cart', 'Discard Cart']) await sidebar.button(name).press('Enter')
  const actions = ['openChild', 'diffChild', 'cancelChild', 'resumeChild', 'mergeChild', 'discardChild'] as const
  await sidebar.expectPosted(...actions.map((action) => pressed(action, 'a')))

  await sidebar.emit(child('a', 'Cart', 'merged'))
  await expect(cart.getByRole('button')).toHaveCount(1)
  await sidebar.button('Board 1 waiting · 1 merged').press('Enter')
  await expect(cart).toBeHidden()
})

test('twenty children fit the view, and leave room for a question', async ({ sidebar, page }) => {
  const children = Array.from({ length: 20 }, (_, index) => {
    const title = index % 2 ? 'Round prices' : 'Move the checkout form to the new validation library'
    const detail = index % 3 ? 'All 14 tests pass, and the old helper is gone.' : undefined
    const id = String(index)
    return [
      child(id, title, STATES[index % STATES.length] ?? 'done', { detail }),
      spent(id, index % 2 ? 0.42 : undefined),
    ]
  })
  await sidebar.open([START, user('Go'), ...children.flat(), DONE, asks('1', 'Round prices')])
  for (const width of [280, 900]) {
    await page.setViewportSize({ width, height: 700 })
    expect(await page.locator('.board ul').evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0)
    for (const control of [sidebar.button('Skip'), sidebar.message]) await expect(control).toBeInViewport({ ratio: 1 })
  }
})

test('a child’s own chat does not offer to fork', async ({ sidebar }) => {
  const chat = reduce(EMPTY_CHAT, [user('Round prices')])
  await sidebar.open([user('Go')])
  await expect(sidebar.button('Edit in a new chat')).toHaveCount(1)
  await sidebar.receive({ type: 'chat', chat, address: { id: 'parent', child: 'a' } })
  await expect(sidebar.button('Edit in a new chat')).toHaveCount(0)
})
