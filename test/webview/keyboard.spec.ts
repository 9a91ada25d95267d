import { DIFF, DONE, mayRun, onFile, reply, START, step, user } from './events'
import { CHANGES } from './scenes'
import { expect, test } from './sidebar'

const MAX_STOPS = 30

test('a whole task is done by keyboard alone', async ({ sidebar, page }) => {
  const { keyboard } = page
  /** Moves the focus with `key` until it is on the button, and presses that. */
  async function press(name: string | RegExp, key = 'Shift+Tab'): Promise<void> {
    const isFocused = () => sidebar.button(name).evaluate((button) => button.matches(':focus'))
    for (let stops = 0; !(await isFocused()); stops++) {
      expect(stops, `stops before ${name}`).toBeLessThan(MAX_STOPS)
      await keyboard.press(key)
    }
    await keyboard.press('Enter')
  }

  await sidebar.open([], { model: undefined })
  await press('Connect a provider', 'Tab')
  await sidebar.setState({})
  await expect(sidebar.message).toBeFocused()
  await keyboard.type('Fix it')
  await keyboard.press('Enter')

  await sidebar.emit(START, user('Fix it'), mayRun('q', 'npm test'))
  await sidebar.receive({ type: 'changes', files: CHANGES })
  await expect(sidebar.button('Keep all')).toBeVisible()
  await keyboard.press('Shift+Tab')
  await expect(page.getByRole('textbox', { name: /^Reason/ })).toBeFocused()
  await press('Allow once')
  await expect(sidebar.message).toBeFocused()

  await sidebar.emit(...step(onFile('edit', 'src/cart.ts'), { view: DIFF }), reply('Fixed.'), DONE)
  await press(/^Edited/)
  await expect(sidebar.transcript).toContainText('Discounts apply before tax.')
  await press('Undo src/checkout/added.ts', 'Tab')
  await press('Keep all')
  await expect(sidebar.message).toBeFocused()

  await sidebar.expectPosted(
    { type: 'action', action: 'connect' },
    { type: 'send', text: 'Fix it', attachments: [], withSelection: false, steer: false },
    { type: 'command', command: { type: 'answer', id: 'q', answer: { kind: 'allow' } } },
    { type: 'fileAction', action: 'undoFile', path: '/project/src/checkout/added.ts' },
    { type: 'action', action: 'keepAll' },
  )
})
