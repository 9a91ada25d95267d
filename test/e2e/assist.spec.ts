import { execFileSync } from 'node:child_process'
import { call, MODEL } from '../support/mock-model'
import { expect, test } from './tiller'

const block = (code, language = 'js') => `\`\`\`${language}\n${code}\n\`\`\``
const lastPrompt = (tiller) => tiller.requests.at(-1).messages.at(-1).content

/** The active editor, as a user drives it. */
function editorOf(page, tiller, name) {
  const { keyboard } = page
  const root = page.locator(`.monaco-editor[data-uri$="${name}"]`).first()
  return {
    root,
    lens: (title) => root.locator('.codelens-decoration', { hasText: title }),
    inset: root.locator('.review-widget'),
    async press(...keys) {
      for (const key of keys) await keyboard.press(key)
    },
    /** The menu shows what was on offer when it opened, so it is opened again until the action is there. */
    async lightbulb(title) {
      const row = page.locator('.action-widget .monaco-list-row', { hasText: title })
      await expect(async () => {
        if (await page.locator('.action-widget').first().isVisible()) await keyboard.press('Escape')
        await keyboard.press('Control+.')
        await expect(row).toBeVisible({ timeout: 2000 })
      }).toPass()
      await expect(async () => {
        if (!/focused/.test(await row.getAttribute('class'))) await keyboard.press('ArrowDown')
        await expect(row).toHaveClass(/focused/, { timeout: 200 })
      }).toPass({ intervals: [0] })
      await keyboard.press('Enter')
    },
    async instruct(task) {
      await page.getByPlaceholder(/^What should/).fill(task)
      await keyboard.press('Enter')
    },
    async savesAs(text) {
      await expect(async () => {
        await keyboard.press('Control+S')
        await expect.poll(() => tiller.read(name), { timeout: 1000 }).toBe(text)
      }).toPass()
    },
  }
}

test('an inline request waits in place, is rebased or refused, and is one undo step', async ({
  workbench,
  tiller,
  page,
}) => {
  const css = (...lines) => `${lines.join('\r\n')}\r\n`
  const start = css('a {', '  colr: red;', '}', '', 'b {', '  margin: 0;', '}')
  workbench.writeFiles({ 'a.css': start, '.env': 'TOKEN=hunter2\n' })
  workbench.configure({ 'tiller.baseUrl': tiller.baseUrl, 'tiller.model': MODEL })
  await workbench.open()
  await workbench.openFile('a.css')
  const editor = editorOf(page, tiller, 'a.css')

  // The sidebar has never been opened.
  tiller.script.push(block(start.replace('colr', 'color').replace('margin: 0', 'margin: 1px').trimEnd(), 'css'))
  await editor.press('ArrowDown', 'Home')
  await editor.lightbulb('Fix with Tiller')
  await expect(editor.inset.first()).toContainText('color: red')
  await expect(editor.lens('Apply edit')).toBeVisible()
  expect(lastPrompt(tiller)).toContain("Line 2 (css): Unknown property: 'colr'")
  expect(tiller.requests[0].tools).toBeUndefined()
  await expect(page.locator('.tab.dirty')).toBeHidden()
  await expect(page.locator('.comments-panel')).toBeHidden()

  await editor.press('Control+Home')
  await page.keyboard.insertText('/* mine */')
  await editor.press('Enter', 'ArrowDown')
  await editor.lightbulb('Apply edit')
  await expect(editor.inset).toHaveCount(0)
  const mine = `/* mine */\r\n${start}`
  await editor.savesAs(mine.replace('colr', 'color').replace('margin: 0', 'margin: 1px'))
  await editor.press('Control+Z')
  await editor.savesAs(mine)

  tiller.script.push({ text: block('b, i {'), finish: 'length' }, block('b, i {'))
  await editor.press('Control+End', 'ArrowUp', 'ArrowUp', 'ArrowUp', 'Control+Alt+K')
  await editor.instruct('Style italics too')
  await expect(page.locator('.notification-toast', { hasText: 'cut off' })).toBeVisible()
  await editor.press('Shift+End')
  await editor.lightbulb('Edit with Tiller')
  await expect(page.getByPlaceholder(/^What should/)).toBeFocused()
  await expect(page.getByPlaceholder(/^What should/)).toHaveValue('Style italics too')
  await editor.press('Enter')
  await expect(editor.inset).toContainText('b, i {')
  await editor.press('End', 'Space')
  await expect(editor.lens('have changed')).toBeVisible()
  await editor.lightbulb('Apply edit')
  await expect(page.locator('.notification-toast', { hasText: 'These lines have changed' })).toBeVisible()
  await editor.savesAs(mine.replace('b {', 'b { '))

  await editor.press('Backspace')
  await editor.lightbulb('Preview')
  await expect(page.locator('.monaco-diff-editor .line-insert').first()).toBeVisible()
  await expect(page.locator('.monaco-diff-editor .monaco-editor.focused')).toBeVisible()
  await editor.press('Control+Alt+Enter')
  await expect(page.locator('.tab', { hasText: 'Proposed Edit' })).toBeHidden()
  await editor.savesAs(mine.replace('b {', 'b, i {'))

  await workbench.openFile('.env')
  await editor.press('Control+Alt+K')
  await editor.instruct('Tidy this')
  await page
    .getByRole('dialog')
    .filter({ hasText: 'Send text from .env' })
    .getByRole('button', { name: 'Cancel' })
    .click()
  expect(tiller.requests).toHaveLength(3)
})

test("the agent's question and the chat's code block are applied from the lightbulb", async ({
  workbench,
  tiller,
  page,
}) => {
  const start = 'def one():\n    return 1\n\n\ndef two():\n    return 2\n'
  const edit = (old_string, new_string) => call('edit_file', { file_path: 'a.py', old_string, new_string })
  const rewritten = 'def two():\n    both = one() + one()\n    return both'
  workbench.writeFiles({ 'a.py': start })
  await tiller.start(
    [
      block(rewritten, 'python'),
      edit('return 1', 'return 10'),
      'Edited.',
      edit('return 1', 'return 11'),
      edit('return 1', 'return 12'),
    ],
    { 'tiller.permissionLevel': 'askBeforeEdits' },
  )
  const editor = editorOf(page, tiller, 'a.py')
  const press = async (name) => {
    await tiller.view.getByText('both').first().hover()
    await tiller.view.getByRole('button', { name, exact: true }).click()
  }

  await tiller.send('Show me.')
  await tiller.finished('both')
  await press('Apply')
  await expect(page.locator('.notification-toast', { hasText: 'No editor is open' })).toBeVisible()
  await workbench.openFile('a.py')
  await press('Apply')
  await expect(editor.inset).toContainText('return both')
  await editor.lightbulb('Apply edit')
  await editor.savesAs(start.replace('def two():\n    return 2', rewritten))
  expect(tiller.requests).toHaveLength(1)
  await editor.press('Control+Z', 'Control+Home', 'ArrowDown', 'Home')
  await press('Insert')
  await editor.savesAs(start.replace('return 1', `${rewritten.replaceAll('\n', '\n    ')}return 1`))
  await editor.press('Control+Z')
  await editor.savesAs(start)

  await tiller.send('Change it.')
  await expect(editor.inset).toContainText('return 10')
  await expect(page.locator('.monaco-editor.focused')).toBeHidden()
  await expect(editor.lens('Apply edit')).toBeVisible()
  await workbench.openFile('a.py')
  await editor.lightbulb('Apply edit')
  await tiller.finished('Edited.')
  await expect(editor.root.locator('.view-lines').first()).toContainText('return 10')
  await editor.press('Control+Z')
  await editor.savesAs(start)

  await tiller.send('Again.')
  await expect(editor.inset).toContainText('return 11')
  await workbench.openFile('a.py')
  await editor.press('Shift+Escape')
  await expect(editor.inset).toContainText('return 12')
  expect(tiller.results().at(-1)).toContain('The user denied this')
  await workbench.runCommand('Tiller: Stop')
  await expect(editor.inset).toHaveCount(0)
  expect(tiller.read('a.py')).toBe(start)
})

test('the menus add to the chat, and Source Control gets a commit message', async ({ workbench, tiller, page }) => {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: workbench.folder })
  workbench.writeFiles({ 'a.txt': 'first\n', 'b.txt': 'b\n', '.env': 'TOKEN=old\n', 'lib/c.txt': 'c\n' })
  git('init', '--initial-branch=main')
  git('add', '.')
  git('commit', '-m', 'feat: plant the seed')
  workbench.writeFiles({ 'a.txt': 'staged line\n', 'b.txt': 'unstaged line\n', '.env': 'TOKEN=hunter2\n' })
  git('add', 'a.txt', '.env')
  await tiller.start(['It is a line.', 'Seen.', 'feat: first try', 'feat: second try'], {
    'terminal.integrated.rightClickBehavior': 'default',
  })
  const addFrom = async (target) => {
    await target.click({ button: 'right', position: { x: 30, y: 8 } })
    await page.getByRole('menuitem', { name: 'Add to Tiller' }).hover()
    await page.keyboard.press('Enter')
  }

  await workbench.openFile('a.txt')
  const editor = editorOf(page, tiller, 'a.txt')
  await editor.press('Shift+End')
  await editor.lightbulb('Explain with Tiller')
  await tiller.finished('It is a line.')
  expect(lastPrompt(tiller)).toContain('staged line')

  await addFrom(editor.root.locator('.view-line').first())
  await expect(tiller.message).toBeFocused()
  await workbench.runCommand('Terminal: Create New Terminal')
  const terminal = page.locator('.terminal-wrapper.active')
  await expect(terminal.locator('.xterm-rows')).toContainText(/[$#]/)
  await page.keyboard.type('echo $((6 * 7))th\n')
  await expect(terminal.locator('.xterm-rows')).toContainText('42th')
  await workbench.runCommand('Terminal: Select All')
  await addFrom(terminal.locator('.xterm-screen'))
  await expect(tiller.view.getByText(/^Terminal, \d+ lines/)).toBeVisible()
  await page
    .locator('.activitybar')
    .getByRole('tab', { name: /^Explorer/ })
    .click()
  const item = (name) => page.getByRole('treeitem', { name: new RegExp(`^${name}`) })
  await item('lib').click()
  await item('b.txt').click({ modifiers: ['Control'] })
  await addFrom(item('b.txt'))
  await expect(tiller.message).toHaveValue(/@lib\/ @b\.txt/)
  await tiller.message.press('Enter')
  await tiller.finished('Seen.')
  for (const text of ['a.txt:1', '42th', 'c.txt', 'unstaged line']) expect(lastPrompt(tiller)).toContain(text)

  await page
    .locator('.activitybar')
    .getByRole('tab', { name: /^Source Control/ })
    .click()
  const box = page.locator('.scm-editor .view-lines')
  await box.click()
  await page.keyboard.insertText('my note')
  for (const message of ['feat: first try', 'feat: second try']) {
    await box.hover()
    await page.getByRole('button', { name: 'Generate Commit Message' }).click()
    await expect(box).toHaveText(`my note${message}`)
  }
  for (const text of ['+staged line', 'feat: plant the seed', 'my note']) expect(lastPrompt(tiller)).toContain(text)
  expect(lastPrompt(tiller)).not.toMatch(/hunter2|unstaged line|first try/)
})
