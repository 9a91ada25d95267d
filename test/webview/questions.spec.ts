import type { Answer } from '../../src/protocol/entries'
import type { FromWebview } from '../../src/protocol/sidebar'
import { ask, DIFF, DONE, mayRun, onFile, START, step } from './events'
import { expect, test } from './sidebar'

const answered = (id: string, answer: Answer): FromWebview => ({
  type: 'command',
  command: { type: 'answer', id, answer },
})

test('permissions are asked oldest first, and can be allowed or denied with a reason', async ({ sidebar, page }) => {
  const edit = ask({
    id: 'b',
    kind: 'permission',
    label: onFile('edit', 'src/cart.ts'),
    reason: 'Outside.',
    view: DIFF,
  })
  const question = page.getByRole('region', { name: 'Question' })
  await sidebar.open([START, mayRun('a', 'npm install'), edit])
  await expect(question).toContainText(/1 more waiting.*need your approval.*npm install/)
  await sidebar.button('Allow once').click()
  await sidebar.expectPosted(answered('a', { kind: 'allow' }))

  await sidebar.emit({ type: 'answer', id: 'a', answer: { kind: 'allow' } })
  await expect(question).toContainText('return gross - discount(items)')
  await page.getByRole('textbox', { name: 'Reason for denying' }).fill('Wrong file')
  await sidebar.button('Deny').click()
  await sidebar.expectPosted(answered('b', { kind: 'deny', reason: 'Wrong file' }))
})

test('a long command is shown in full, hidden characters too, with the buttons in view', async ({ sidebar, page }) => {
  await page.setViewportSize({ width: 280, height: 420 })
  await sidebar.open([START, mayRun('a', `${'echo padding\n'.repeat(200)}echo safe\r\u202etouch marker`)])
  await expect(page.getByRole('group', { name: 'Terminal' })).toContainText('echo safe\\u000d\\u202etouch marker')
  for (const name of ['Allow once', 'Deny', 'Stop']) await expect(sidebar.button(name)).toBeInViewport({ ratio: 1 })
})

test('a choice takes an option, free text, or no answer', async ({ sidebar, page }) => {
  await sidebar.open([START, ask({ id: 'q', kind: 'choice', text: 'Which one?', options: ['Red', 'Blue'] })])
  await sidebar.button('Blue').click()
  await sidebar.button('Skip').click()
  await page.getByRole('textbox', { name: 'Your own answer' }).fill('Green')
  await page.keyboard.press('Enter')
  await sidebar.expectPosted(
    answered('q', { kind: 'choice', text: 'Blue' }),
    answered('q', { kind: 'deny' }),
    answered('q', { kind: 'choice', text: 'Green' }),
  )
  await expect(sidebar.message).toHaveValue('')
})

test('nothing that arrives moves the focus, and typing on never answers a question', async ({ sidebar, page }) => {
  await sidebar.open([START])
  await sidebar.message.click()
  await page.keyboard.type('say ')
  await sidebar.emit(...step(onFile('edit', 'a.ts'), { view: DIFF }), mayRun('a', 'npm install'))
  await page.keyboard.type('y 1')
  await page.keyboard.press('Enter')
  await sidebar.expectPosted({ type: 'send', text: 'say y 1', attachments: [], withSelection: false, steer: false })

  const model = sidebar.button(/^Model/)
  await model.focus()
  await sidebar.emit(DONE, START, mayRun('b', 'npm test'))
  await sidebar.setState({ selection: 'a.ts:1-2' })
  await expect(model).toBeFocused()
})

test('a second key press or a double click does not allow the next question', async ({ sidebar, page }) => {
  await sidebar.open([START, mayRun('a', 'first'), mayRun('b', 'second'), mayRun('c', 'third'), mayRun('d', 'fourth')])
  await sidebar.button('Allow once').press('Enter')
  await sidebar.emit({ type: 'answer', id: 'a', answer: { kind: 'allow' } })
  await page.keyboard.press('Enter')
  await sidebar.expectPosted(answered('a', { kind: 'allow' }))

  await sidebar.button('Allow once').click()
  await sidebar.emit({ type: 'answer', id: 'b', answer: { kind: 'allow' } })
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
  await sidebar.expectPosted(answered('b', { kind: 'allow' }))
})

test('a queued message can be sent now, removed, or taken back into the composer', async ({ sidebar, page }) => {
  const prompt = { id: 'p', text: 'Then commit', attachments: [{ label: 'notes.md', text: 'x' }], steer: false }
  const unqueue: FromWebview = { type: 'command', command: { type: 'unqueue', id: 'p' } }
  await sidebar.open([START, { type: 'queued', prompt }])
  await sidebar.message.fill('Typed so far')
  for (const name of ['Send now', 'Remove', 'Edit']) await sidebar.button(name).click()
  await sidebar.expectPosted({ type: 'command', command: { type: 'steer', id: 'p' } }, unqueue, unqueue)
  await expect(sidebar.message).toHaveValue('Typed so far\nThen commit')
  await expect(page.getByRole('list', { name: 'Attachments' })).toHaveText('notes.md')
})
