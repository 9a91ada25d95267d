import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { call } from '../support/mock-model'
import { gate } from '../support/team'
import { expect, test } from './tiller'

test('a workflow is made, started, watched, cancelled and resumed; an endless one leaves the editor alive', async ({
  workbench,
  tiller,
  page,
}, info) => {
  const { view } = tiller
  const card = view.getByRole('region', { name: 'Workflow' })
  async function type(text) {
    await page.locator('.quick-input-box input').fill(text)
    await page.keyboard.press('Enter')
  }
  workbench.writeFiles({ 'cart.js': 'export const total = 1\n' })
  const advising = gate('Never.')
  await tiller.start([
    call('read_file', { file_path: 'cart.js' }),
    'The total is fixed.',
    advising,
    '## Advice\n\nCompute the total.',
  ])

  await workbench.runCommand('Tiller: New Workflow')
  await type('advise')
  await workbench.pick('Project')
  await expect(page.locator('.tab.active')).toContainText('advise.js')
  await workbench.runCommand('Tiller: Run Workflow')
  await page.getByPlaceholder('Run a workflow').fill('advise')
  await expect(page.locator('.quick-input-list .monaco-list-row')).toHaveText([/^advise/])
  await workbench.pick('advise')
  await expect(page.getByPlaceholder('task')).toBeVisible()
  await type('the cart')

  await advising.reached
  await expect(card).toContainText(/Study.*Advise.*1 working · 1 done/)
  await workbench.screenshot(info.outputPath('running.png'))
  await card.getByRole('button', { name: 'Cancel the workflow' }).click()
  await card.getByRole('button', { name: 'Resume the workflow' }).click()
  await tiller.finished('Compute the total.')
  expect(tiller.requests).toHaveLength(4)
  await workbench.screenshot(info.outputPath('report.png'))

  writeFileSync(
    join(workbench.folder, '.tiller/workflows/job.js'),
    `export const meta = {}\nphase('Spin')\nawait exists('a')\nfor (;;);`,
  )
  await tiller.send('/job')
  await expect(card).toContainText('Spin')
  await card.getByRole('button', { name: 'Cancel the workflow' }).click()
  await expect(card).toContainText(/Cancelled|Failed/)
})
