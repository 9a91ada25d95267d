import { readdirSync, readFileSync, rmSync } from 'node:fs'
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
    let isOpen = false
    await use({
      ...mock,
      view,
      message,
      read: (path) => readFileSync(join(workbench.folder, path), 'utf8'),
      step: (text) => view.locator('.line', { hasText: text }).last(),
      /** What the model has been told of each call. */
      results: () => mock.requests.at(-1).messages.flatMap(({ role, content }) => (role === 'tool' ? content : [])),
      async start(steps, settings = {}) {
        mock.script.splice(0, mock.script.length, ...steps)
        if (isOpen) return
        isOpen = true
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

/**
 * A window takes longer to open than most tests take to run, so tests that are declared with the function that this
 * gives share one. Each begins with a new chat, no editors and an empty folder.
 */
export function inOneWindow(title, settings = {}) {
  const steps = []
  test(title, async ({ workbench, tiller, page, server }) => {
    workbench.configure(settings)
    for (const [index, { name, body }] of steps.entries()) {
      if (index > 0) {
        await workbench.runCommand('View: Close All Editors')
        await workbench.openTiller()
        await workbench.runCommand('Tiller: New Chat')
        await expect(tiller.view.getByLabel('Transcript')).toBeHidden()
        await expect(tiller.message).toBeFocused()
        for (const entry of readdirSync(workbench.folder)) rmSync(join(workbench.folder, entry), { recursive: true })
        tiller.requests.length = 0
        tiller.connections.length = 0
      }
      await test.step(name, () => body({ workbench, tiller, page, server }))
    }
  })
  return (name, body) => steps.push({ name, body })
}
