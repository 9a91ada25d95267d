import { expect, test } from '../e2e/rig'
import { startLlamaCpp } from './servers'

test('in a real VS Code, a real model reads a file and answers from it', async ({ workbench }) => {
  const { baseUrl, model, stop } = await startLlamaCpp()
  try {
    workbench.writeFiles({ 'notes.txt': 'The code word is walrus.\n' })
    workbench.configure({ 'tiller.baseUrl': baseUrl, 'tiller.model': model, 'tiller.temperature': 0 })
    await workbench.open()
    const view = await workbench.openTiller()
    await view.getByRole('textbox', { name: 'Message' }).fill('Read the file whose file_path is "notes.txt".')
    await view.getByRole('button', { name: 'Send', exact: true }).click()
    await expect(view.locator('.line', { hasText: /^Read notes\.txt/ })).toBeVisible()
    await expect(view.locator('.row-text').last()).toContainText('walrus')
  } finally {
    await stop()
  }
})
