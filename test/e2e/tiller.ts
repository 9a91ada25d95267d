import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { MODEL, startMockModel } from '../support/mock-model'
import { test as base, expect } from './rig'

export { expect }

/** Tiller's sidebar, connected to a scripted model. */
export const test = base.extend({
  tiller: async ({ workbench }, use) => {
    const mock = await startMockModel()
    const { view } = workbench
    const message = view.getByRole('textbox', { name: 'Message' })
    await use({
      ...mock,
      view,
      message,
      read: (path) => readFileSync(join(workbench.folder, path), 'utf8'),
      step: (text) => view.locator('.line', { hasText: text }).last(),
      /** What the model has been told of each call. */
      results: () => mock.requests.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? content : [])),
      async start(steps, settings = {}) {
        mock.script.push(...steps)
        workbench.configure({ 'tiller.baseUrl': mock.baseUrl, 'tiller.model': MODEL, ...settings })
        await workbench.open()
        await workbench.openTiller()
      },
      async send(text) {
        await message.fill(text)
        await view.getByRole('button', { name: 'Send', exact: true }).click()
      },
      async allow() {
        const button = await view.getByRole('button', { name: 'Allow once' }).elementHandle()
        await button.click()
        await button.waitForElementState('hidden')
      },
      async finished(answer) {
        await expect(view.getByText(answer).first()).toBeVisible()
        await expect(view.getByRole('button', { name: 'Stop', exact: true })).toBeHidden()
      },
    })
    mock.close()
  },
})
