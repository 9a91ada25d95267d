import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { settingsFile } from '../../scripts/code-server.mjs'
import { call } from '../support/mock-model'
import { expect, inOneWindow, test } from './tiller'

const use = (name, args) => call('tool', { name, arguments: args })
const write = (file_path) => call('write_file', { file_path, content: 'x\n' })
const skill = (header, body) => `---\n${header}\n---\n${body}\n`
const lastSent = ({ requests }) => JSON.stringify(requests.at(-1).messages)
const toast = (page, hasText) => page.locator('.notification-toast', { hasText })

async function answer(page, placeholder, text) {
  await page.getByPlaceholder(placeholder).fill(text)
  await page.keyboard.press('Enter')
}

test('plan: the document is edited and approved, and build carries it out', async ({ workbench, tiller, page }) => {
  const { view, message } = tiller
  const mode = view.getByRole('combobox', { name: 'Mode' })
  const tab = page.locator('.tab', { hasText: 'plan-1.md' })
  await tiller.start([write('early'), use('propose', { document: '# Add a file\nMake it.' }), write('late'), 'Made.'])
  await expect(mode.locator('option')).toHaveText(['Build', 'Plan', 'Compose'])
  await message.press('Tab')
  await expect(mode).toHaveValue('plan')
  const stored = existsSync(workbench.tillerHome) ? readdirSync(workbench.tillerHome, { recursive: true }) : []
  expect(stored.filter((path) => path.endsWith('log.jsonl'))).toEqual([])

  await tiller.send('Add a file.')
  const card = view.getByRole('region', { name: 'Plan to approve' })
  await expect(card).toContainText('Add a file')
  await expect(page.locator('.view-line', { hasText: /Make\sit/ })).toBeVisible()
  await expect(page.locator('.monaco-editor.focused')).toHaveCount(0)

  await workbench.runCommand('View: Close All Editors')
  await expect(tab).toBeHidden()
  await workbench.reload()
  await workbench.openTiller()
  await expect(card).toBeVisible()
  await expect(tab).toBeHidden()

  await card.getByRole('button', { name: 'Open' }).click()
  await page.locator('.view-line', { hasText: /Make\sit/ }).click()
  await page.keyboard.press('End')
  await page.keyboard.insertText(' Call it late.')
  await expect(tab).toHaveClass(/dirty/)
  await card.getByRole('button', { name: 'Approve' }).click()
  await tiller.finished('Made.')
  expect(lastSent(tiller)).toContain('Make it. Call it late.')
  await expect(mode).toHaveValue('build')
  expect(['early', 'late'].filter((name) => existsSync(join(workbench.folder, name)))).toEqual(['late'])
})

const next = inOneWindow('modes and skills')

next('skills: from the picker, the palette and a key, unless denied', async ({ server, workbench, tiller, page }) => {
  const { view, message } = tiller
  const rows = page.locator('.quick-input-list .monaco-list-row')
  workbench.writeFiles({
    'a.txt': 'first line\nsecond line\n',
    '.tiller/skills/tidy/SKILL.md': skill('description: Neaten prose\nargument-hint: "[style]"', 'Tidy as $ARGUMENTS.'),
    '.agents/skills/ship/SKILL.md': skill(
      'description: Release\ndisable-model-invocation: true',
      'Ship to $ARGUMENTS.',
    ),
    '.claude/skills/commit/SKILL.md': skill('description: Barred\npermission.skill: deny', 'Never seen.'),
    '.github/skills/torn/SKILL.md': '---\nname: torn\n',
  })
  const keys = [
    { key: 'f7', command: 'tiller.runSkill', args: { name: 'ship', arguments: 'staging' } },
    { key: 'f8', command: 'tiller.runSkill', args: 'commit' },
  ]
  writeFileSync(join(dirname(settingsFile(server.root)), 'keybindings.json'), JSON.stringify(keys))
  await tiller.start(['Picked.', 'On the file.', 'On the selection.'])

  await tiller.send('/sesions')
  await expect(toast(page, 'Did you mean /sessions?')).toBeVisible()
  await expect(message).toHaveValue('/sesions')
  await tiller.send('/tidyy up')
  await expect(tiller.view.getByText('Did you mean /tidy?').first()).toBeVisible()
  await expect(message).toHaveValue('/tidyy up')
  await message.fill('/tok')
  await expect(view.getByRole('listbox').getByRole('option').first()).toContainText('/tokens')
  await message.fill('/neaten')
  await message.press('Enter')
  await page.keyboard.type('verse')
  await page.keyboard.press('Enter')
  await tiller.finished('Picked.')
  expect(lastSent(tiller)).toContain('Tidy as verse.')
  await view.getByRole('link', { name: '/tidy' }).click()
  await expect(page.locator('.tab.active', { hasText: 'SKILL.md' })).toBeVisible()

  await workbench.openFile('a.txt')
  await workbench.runCommand('Tiller: Run Skill')
  await expect(rows).toHaveText([/^tidy/, /^ship/, /^compose-next/, /^init/, /^review/, /^skill-creator/, /no closing/])
  await workbench.pick('Neaten prose')
  await answer(page, '[style]', 'a list')
  await tiller.finished('On the file.')
  expect(lastSent(tiller)).toMatch(/first line\\nsecond line.*Tidy as a list\./)

  await workbench.openFile('a.txt')
  await page.keyboard.press('Shift+End')
  await page.keyboard.press('F7')
  await tiller.finished('On the selection.')
  await expect(view.getByRole('link', { name: 'a.txt:1', exact: true })).toBeVisible()
  expect(lastSent(tiller)).toContain('Ship to staging.')

  const refusal = toast(page, 'The skill "commit" is not installed, or a permission rule denies it')
  await page.keyboard.press('F8')
  await expect(refusal).toBeVisible()
  await workbench.runCommand('Notifications: Clear All Notifications')
  await expect(refusal).toBeHidden()
  await workbench.runCommand('Tiller: Commit Changes')
  await expect(refusal).toBeVisible()
  expect(tiller.requests).toHaveLength(3)
})

next('New Skill scaffolds one that is offered at once, and never overwrites', async ({ workbench, tiller, page }) => {
  const path = '.tiller/skills/notes/SKILL.md'
  async function create() {
    await workbench.runCommand('Tiller: New Skill')
    await answer(page, /^A name/, 'notes')
    await workbench.pick('for everyone who works on it')
  }
  await tiller.start([])
  await create()
  await expect(page.locator('.tab.active', { hasText: 'SKILL.md' })).toBeVisible()
  await tiller.view.getByRole('button', { name: 'Skills' }).click()
  await expect(tiller.view.getByRole('option', { name: /^\/notes.*project/ })).toBeVisible()

  writeFileSync(join(workbench.folder, path), 'Mine.')
  await create()
  await expect(toast(page, 'already exists')).toBeVisible()
  expect(tiller.read(path)).toBe('Mine.')
})

next('compose: from a question to a report, with its phases and tasks', async ({ workbench, tiller }) => {
  const { view } = tiller
  const phase = view.getByRole('list', { name: 'Phases' }).locator('[aria-current]')
  const tasks = view.getByRole('region', { name: 'Tasks' })
  const set = (...changes) => use('tasks', { set: changes })
  const bash = (command) => call('bash', { command })
  const whileReviewing = async () => {
    await expect(phase).toHaveText('Review')
    return 'No defects.'
  }
  await tiller.start([
    use('ask_user', { question: 'Which colour?', options: ['Red', 'Blue'] }),
    use('propose', { document: '# Paint it red' }),
    set({ id: 'T1', title: 'Paint', status: 'doing' }, { id: 'T2', title: 'Dry', after: ['T1'] }),
    ...[call('agent', { task: 'Paint.' }), bash('touch red'), 'Painted.'],
    set({ id: 'T1', status: 'done' }, { id: 'T2', status: 'done' }),
    bash('mkdir checked'),
    ...[call('agent', { task: 'Review.', role: 'review' }), whileReviewing],
    'All criteria are met.',
  ])
  await workbench.runCommand('Tiller: Pick Mode')
  await workbench.pick('Agrees a spec')
  await expect(view.getByRole('combobox', { name: 'Mode' })).toHaveValue('compose')
  await tiller.send('Paint it.')
  await expect(phase).toHaveText('Decide')
  await view.getByRole('button', { name: 'Red' }).click()
  await expect(phase).toHaveText('Spec')
  await view.getByRole('region', { name: 'Spec to approve' }).getByRole('button', { name: 'Approve' }).click()

  await expect(view.getByRole('region', { name: 'Question' })).toContainText('touch red')
  await tasks.getByRole('button', { name: 'Tasks Paint 0 of 2' }).click()
  await expect(tasks.getByRole('listitem')).toHaveText(['T1 Paint', 'T2 Dry · waits for T1'])
  for (const name of ['Implement', 'Verify']) {
    await expect(phase).toHaveText(name)
    await tiller.allow()
  }
  await tiller.finished('All criteria are met.')
  await expect(phase).toHaveText('Report')
  await expect(tasks).toContainText('2 of 2')
  expect(tiller.read('red')).toBe('')
})
