import type { ChangedFile } from '../../src/protocol/sidebar'
import { ask, at, conversation, DONE, reply, START, user } from './events'
import { expect, test } from './sidebar'

const FILE: ChangedFile = { location: at('src/cart.ts'), kind: 'modified', added: 3, removed: 1 }

test('changed files can be opened, kept and undone, but not undone during a turn', async ({ sidebar }) => {
  const { path } = FILE.location
  await sidebar.open([START, user('Go')])
  await sidebar.receive({ type: 'changes', files: [FILE] })
  await expect(sidebar.button('Undo all')).toBeDisabled()
  await sidebar.emit(DONE)
  for (const name of [/^cart\.ts/, 'Keep src/cart.ts', 'Undo src/cart.ts', 'Undo all'])
    await sidebar.button(name).click()
  await sidebar.expectPosted(
    { type: 'fileAction', action: 'diffFile', path },
    { type: 'fileAction', action: 'keepFile', path },
    { type: 'fileAction', action: 'undoFile', path },
    { type: 'action', action: 'undoAll' },
  )
})

test('Always allow sends the rule as it was edited, and goes when the rule is emptied', async ({ sidebar, page }) => {
  const label = { action: 'run', subject: 'npm test' } as const
  await sidebar.open([
    START,
    ask({ id: 'q', kind: 'permission', label, reason: '', grants: [{ kind: 'bash', pattern: 'npm test *' }] }),
  ])
  await page.getByRole('textbox', { name: /^Rule/ }).fill(' ')
  await expect(sidebar.button('Always allow')).toBeHidden()
  await page.getByRole('textbox', { name: /^Rule/ }).fill('npm *')
  await sidebar.button('Always allow').click()
  const answer = { kind: 'allow' as const, grants: [{ kind: 'bash' as const, pattern: 'npm *' }] }
  await sidebar.expectPosted({ type: 'command', command: { type: 'answer', id: 'q', answer } })
})

test('the permission level is sent only when the user changes it', async ({ sidebar, page }) => {
  const level = page.getByRole('combobox', { name: 'Permissions' })
  await sidebar.open()
  await sidebar.setState({ permissionLevel: 'allowAll' })
  await expect(level).toHaveValue('allowAll')
  await level.selectOption('askBeforeEdits')
  await sidebar.expectPosted({ type: 'setPermissionLevel', level: 'askBeforeEdits' })
  await sidebar.setState({ permissionLevel: 'restricted' })
  await expect(sidebar.button('Read-only')).toBeVisible()
})

test('a rewind takes messages out and offers them again', async ({ sidebar, page }) => {
  const last = user('Last.')
  await sidebar.open([...conversation(1), last, reply('Gone.')])
  await sidebar.emit({ type: 'rewind', id: 'r', to: last.id, conversation: true, files: [{ path: '/project/a' }] })
  await expect(page.getByText('Gone.')).toBeHidden()
  await expect(page.getByText('Undid 1 message and 1 file')).toBeVisible()
  await sidebar.emit({ type: 'redo', id: 'r', conversation: true })
  await expect(page.getByText('Gone.')).toBeVisible()
  await expect(sidebar.button('Redo')).toBeHidden()
})

test('a long message is folded until it is opened', async ({ sidebar, page }) => {
  await sidebar.open([user('A line.\n'.repeat(40))])
  const height = async () => (await page.locator('.user-message').boundingBox())?.height ?? 0
  const folded = await height()
  await sidebar.button('Show all').click()
  expect(await height()).toBeGreaterThan(folded * 3)
})
