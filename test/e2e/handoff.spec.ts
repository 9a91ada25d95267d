import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startHarnesses } from '../support/harness'
import { call } from '../support/mock-model'
import { test as base, expect } from './tiller'

const test = base.extend({
  harnesses: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const harnesses = await startHarnesses()
      await use(harnesses)
      harnesses.close()
    },
    // The first run installs the CLIs.
    { scope: 'worker', timeout: 600_000 },
  ],
  searchPath: [({ harnesses }, use) => use(harnesses.PATH), { scope: 'worker' }],
})

const FILES = {
  'package.json': '{ "scripts": { "test": "node verify.js" } }',
  'verify.js': "require('node:assert').ok(require('./sum.js') === 90, 'The sum is wrong.')\n",
  'sum.js': 'module.exports = 0\n',
}
const CHECK = call('bash', { command: 'node verify.js' })
const edit = (from, to) => call('edit_file', { file_path: 'sum.js', old_string: `= ${from}`, new_string: `= ${to}` })
const GUESSES = [0, 1, 2, 3, 4].flatMap((guess) => [edit(guess, guess + 1), CHECK])
const ALLOW_ALL = { 'tiller.permissionLevel': 'allowAll' }

test('a loop is paused, outlasts a reload, and is handed to Codex, whose fix passes the check', async ({
  workbench,
  tiller,
  harnesses,
}) => {
  const dialog = tiller.view.getByRole('dialog', { name: 'Handoff' })
  workbench.writeFiles(FILES)
  harnesses.codex.script.push(
    { edit: 'sum.js', from: 'module.exports = 5', to: 'module.exports = 90' },
    'It is 90 now.',
  )
  await tiller.start(GUESSES, ALLOW_ALL)
  await tiller.send('Make the test pass.')
  await expect(dialog).toContainText('Ran node verify.js · failed ×5')

  await workbench.reload()
  await workbench.openTiller()
  await dialog.getByText('Edit the brief').click()
  const brief = dialog.getByRole('textbox', { name: 'Brief' })
  await brief.fill(`Stop guessing.\n${await brief.inputValue()}`)
  await workbench.screenshot(test.info().outputPath('dialog.png'))
  await dialog.getByRole('button', { name: 'Hand off to Codex' }).click()

  await expect(tiller.view.locator('.checks')).toHaveText(/Checks passed\s*node verify.js/, { timeout: 60_000 })
  await expect(dialog).toBeHidden()
  expect(tiller.read('sum.js')).toBe('module.exports = 90\n')
  expect(JSON.stringify(harnesses.codex.requests[0])).toMatch(/Stop guessing.*Make the test pass.*The sum is wrong/)
  expect(tiller.requests).toHaveLength(GUESSES.length)
  await workbench.screenshot(test.info().outputPath('handed-off.png'))
})

test('a pause out of sight notifies; a denied agent is not offered; rewinding and switching model carry on', async ({
  workbench,
  tiller,
  page,
}) => {
  const dialog = tiller.view.getByRole('dialog', { name: 'Handoff' })
  const tab = page.locator('.activitybar').getByRole('tab', { name: /^Tiller/ })
  async function outOfSight() {
    await tab.click()
    await expect(tiller.message).toBeHidden()
    return CHECK
  }
  workbench.writeFiles(FILES)
  mkdirSync(workbench.tillerHome, { recursive: true })
  writeFileSync(join(workbench.tillerHome, 'config.jsonc'), '{ "permission": { "skill": { "codex": "deny" } } }')
  await tiller.start([outOfSight, ...GUESSES, CHECK, CHECK, CHECK, edit(0, 90), CHECK, 'Fixed.'], ALLOW_ALL)
  await tiller.send('Make the test pass.')

  const toast = page.locator('.notification-toast', { hasText: 'Tiller paused. A check failed' })
  await expect(toast).toBeVisible()
  await expect(tab).toHaveAccessibleName(/Paused/)
  await toast.getByRole('button', { name: 'Show' }).click()
  await expect(dialog.getByRole('button', { name: 'Hand off to Claude Code' })).toBeVisible()
  await expect(dialog.getByRole('button', { name: 'Hand off to Codex' })).toBeHidden()

  await dialog.getByRole('button', { name: 'Rewind' }).click()
  await workbench.pick('Files and conversation')
  await expect(tiller.message).toHaveValue(/^An earlier attempt from here got stuck/)
  expect(tiller.read('sum.js')).toBe(FILES['sum.js'])
  await tiller.message.press('Enter')

  await expect(dialog).toContainText('Repetition')
  await dialog.getByRole('button', { name: 'Switch model' }).click()
  await workbench.pick('Enter a model name')
  await expect(page.locator('.quick-input-list .monaco-list-row').first()).toBeHidden()
  await page.locator('.quick-input-box input').fill('another-model')
  await page.keyboard.press('Enter')
  await tiller.finished('Fixed.')
  await expect(tiller.view.locator('.checks')).toContainText('Checks passed')
  expect(tiller.requests.at(-1).model).toBe('another-model')
})
