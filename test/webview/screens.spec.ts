import { EMPTY_CHAT } from '../../src/protocol/chat'
import { reduce } from '../../src/protocol/reduce'
import { reply, user } from './events'
import { expect, test } from './sidebar'

test('the first run offers a provider, the demo and the local servers, then gives way to the chat', async ({
  sidebar,
  page,
}) => {
  const server = { name: 'Ollama', baseUrl: 'http://localhost:11434/v1' }
  await sidebar.open([], { model: undefined, localServers: [server] })
  await expect(sidebar.message).toHaveCount(0)
  for (const name of ['Connect a provider', 'Try the demo', 'Use Ollama']) await sidebar.button(name).click()
  await sidebar.expectPosted(
    { type: 'action', action: 'connect' },
    { type: 'action', action: 'demo' },
    { type: 'useLocalServer', server },
  )

  await sidebar.receive({ type: 'compose', text: 'Explain this' })
  await sidebar.setState({ model: 'qwen3' })
  await expect(page.getByText('Mention a file or folder')).toBeVisible()
  await expect(sidebar.message).toHaveValue('Explain this')
  await sidebar.button('Model: qwen3').click()
  await sidebar.expectPosted({ type: 'action', action: 'pickModel' })
})

test('the demo is labelled as scripted, and offers a way to connect', async ({ sidebar, page }) => {
  await sidebar.open([user('Fix the test')], { model: undefined, demo: true })
  await expect(page.getByRole('region', { name: 'Demo' })).toContainText(/Scripted demo.*No model.*temporary copy/)
  await sidebar.button('Connect a provider').click()
  await sidebar.expectPosted({ type: 'action', action: 'connect' })
})

test('a blocked chat says why, offers the remedy, and keeps the draft unsent', async ({ sidebar, page }) => {
  await sidebar.open([], { blocked: { message: 'No folder is open.', button: 'Open folder', action: 'openFolder' } })
  await expect(page.getByRole('alert')).toHaveText('No folder is open.')
  await sidebar.message.fill('Hello')
  await sidebar.message.press('Enter')
  await sidebar.button('Open folder').click()
  await sidebar.expectPosted({ type: 'action', action: 'openFolder' })
  await expect(sidebar.message).toHaveValue('Hello')
})

test('a row that cannot be rendered leaves the rest of the chat working', async ({ sidebar }) => {
  const chat = reduce(EMPTY_CHAT, [user('Before'), reply('Damaged'), user('After')])
  Object.assign(chat.items[1] ?? {}, { text: null })
  await sidebar.open()
  await sidebar.receive({ type: 'chat', chat })
  await expect(sidebar.transcript).toContainText(/Before.*could not be shown.*After/)
})

test('after a crash the chat reloads from the host, with the draft intact', async ({ sidebar, page }) => {
  await sidebar.open()
  await sidebar.message.fill('Unsent')
  await sidebar.receive({ type: 'chat', chat: Object.assign({ ...EMPTY_CHAT }, { meter: null }) })
  await sidebar.button('Reload the chat').click()
  await sidebar.expectPosted({ type: 'ready' })

  await sidebar.receive({ type: 'chat', chat: reduce(EMPTY_CHAT, [user('Still here')]) })
  await sidebar.setState({})
  await expect(page.getByText('Still here')).toBeVisible()
  await expect(sidebar.message).toHaveValue('Unsent')
})
