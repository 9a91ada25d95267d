import { call } from '../support/mock-model'
import { expect, test } from './tiller'

test('what is remembered and dreamt reaches the next chat, and opens in the editor', async ({
  workbench,
  tiller,
  page,
}, info) => {
  const { view, requests } = tiller
  const dreamt = { add: [{ kind: 'decision', text: 'Prices are whole cents, since floats drift.' }], remove: [] }
  const save = call('memory', { action: 'save', text: 'Deploys go through the staging host.' })
  await tiller.start([save, 'Noted.', JSON.stringify(dreamt), 'Hello again.'])

  await tiller.send('We keep prices in cents, and deploy through staging.')
  await tiller.finished('Noted.')
  await tiller.send('/remember Use pnpm, never npm')
  await expect(tiller.step('Remembered Use pnpm')).toContainText('+1')
  await workbench.runCommand('Tiller: Learn from Recent Chats')
  const card = view.getByRole('region', { name: 'Suggestion' })
  await expect(card).toContainText('Prices are whole cents')
  await workbench.screenshot(info.outputPath('dream.png'))
  await card.getByRole('button', { name: 'Accept' }).click()
  await expect(tiller.step('Updated project memory')).toBeVisible()

  await workbench.runCommand('Tiller: Open Memory')
  await workbench.pick('This project')
  await expect(page.locator('.monaco-editor[data-uri$="MEMORY.md"]')).toContainText('whole')
  await workbench.screenshot(info.outputPath('memory.png'))

  await workbench.runCommand('Tiller: New Chat')
  await expect(view.getByText('Noted.')).toBeHidden()
  await tiller.send('Hi')
  await tiller.finished('Hello again.')
  expect(requests.at(-1).messages[0].content).toMatch(/Use pnpm.*whole cents.*staging host/s)
})
