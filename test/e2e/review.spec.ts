import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { call } from '../support/mock-model'
import { expect, inOneWindow } from './tiller'

const edit = (file_path, old_string, new_string) => call('edit_file', { file_path, old_string, new_string })
const bash = (command) => call('bash', { command })

const next = inOneWindow('control over what Tiller does')

next(
  "review: hunks are kept and undone in the editor, beside the user's unsaved typing",
  async ({ workbench, tiller, page }) => {
    workbench.writeFiles({ 'src/list.txt': 'one\ntwo\nthree\nfour\nfive\nsix\n', 'gone.txt': 'bye\n' })
    await tiller.start([
      edit('src/list.txt', 'two', 'TWO'),
      edit('src/list.txt', 'five\n', 'FIVE\nand a half\n'),
      bash('rm gone.txt; echo hi > new.txt'),
      'Done.',
    ])
    await tiller.send('Change things.')
    await tiller.allow()
    await tiller.finished('Done.')
    const changes = tiller.view.getByRole('region', { name: 'Changed files' })
    await expect(changes.getByRole('listitem')).toHaveText([
      /gone\.txt.*\+0.*−1/,
      /new\.txt.*\+1.*−0/,
      /list\.txt.*src.*\+3.*−2/,
    ])

    await tiller.send('/diff')
    await expect(page.locator('.multiDiffEntry .line-insert').first()).toBeVisible()
    await changes.getByRole('button', { name: /^list\.txt/ }).click()
    await expect(page.locator('.tab.active')).toContainText("list.txt (Tiller's Changes)")
    await workbench.runCommand('View: Close All Editors')

    await workbench.openFile('src/list.txt')
    await page.keyboard.insertText('mine\n')
    const lens = (name) => page.locator('.codelens-decoration a', { hasText: name })
    await expect(lens('Undo')).toHaveCount(2)
    await expect(page.locator('.tab.dirty')).toBeVisible()
    await workbench.runCommand('Tiller: Keep the Change at the Cursor')
    await expect(lens('Undo')).toHaveCount(1)
    await lens('Undo').click()
    await expect.poll(() => tiller.read('src/list.txt')).toBe('mine\none\nTWO\nthree\nfour\nfive\nsix\n')

    await changes.getByRole('button', { name: 'Undo gone.txt' }).click()
    await expect(changes.getByRole('listitem')).toHaveText([/new\.txt/])
    await changes.getByRole('button', { name: 'Keep all' }).click()
    await expect(changes).toBeHidden()
    expect([tiller.read('gone.txt'), tiller.read('new.txt')]).toEqual(['bye\n', 'hi\n'])
  },
)

next(
  'rewind: a preview, both files and conversation, redo, and a fork from an edited message',
  async ({ workbench, tiller, page }) => {
    const { view } = tiller
    const waiting = 'touch ../started; until [ -e ../go ]; do sleep 0.05; done; echo v2 > f.txt'
    workbench.writeFiles({ 'f.txt': 'v0\n', 'mine.txt': '' })
    await tiller.start([edit('f.txt', 'v0', 'v1'), 'First done.', bash(waiting), 'Second done.', 'Forked.'])
    await tiller.send('First.')
    await tiller.finished('First done.')
    await tiller.send('Second.')
    await tiller.allow()

    // A save while the command runs is the user's.
    await expect.poll(() => existsSync(join(workbench.folder, '../started'))).toBe(true)
    await workbench.openFile('mine.txt')
    await page.keyboard.insertText('saved meanwhile')
    await page.keyboard.press('Control+S')
    await expect.poll(() => tiller.read('mine.txt')).toBe('saved meanwhile')
    workbench.writeFiles({ '../go': '' })
    await tiller.finished('Second done.')

    const press = async (name) => {
      await view.getByText('Second.', { exact: true }).hover()
      await view.getByRole('button', { name }).last().click()
    }
    await press('Rewind to here')
    await workbench.pick('f.txt')
    await expect(page.locator('.multiDiffEntry .line-insert').first()).toBeVisible()
    await workbench.pick('Files and conversation')
    await expect(view.getByText('Second done.')).toBeHidden()
    await expect(tiller.message).toHaveValue('Second.')
    expect([tiller.read('f.txt'), tiller.read('mine.txt')]).toEqual(['v1\n', 'saved meanwhile'])

    await tiller.message.fill('')
    await view.getByRole('button', { name: 'Redo' }).click()
    await expect(view.getByText('Second done.')).toBeVisible()
    expect(tiller.read('f.txt')).toBe('v2\n')

    await press('Edit in a new chat')
    await workbench.pick('Fork, and undo')
    await expect(tiller.message).toHaveValue('Second.')
    await tiller.send('Second, but better.')
    await tiller.finished('Forked.')
    expect(
      tiller.requests
        .at(-1)
        .messages.filter(({ role }) => role === 'user')
        .map(({ content }) => content),
    ).toEqual(['First.', 'Second, but better.'])
    expect(tiller.read('f.txt')).toBe('v1\n')
  },
)

next(
  'approval: deny with a reason, always allow an edited rule, and change the level',
  async ({ workbench, tiller, page }) => {
    const { view } = tiller
    workbench.writeFiles({ 'a.txt': 'old\n' })
    await tiller.start([bash('ls'), bash('mkdir one'), bash('mkdir two'), bash('mkdir three'), 'Made.'])
    await tiller.send('Make folders.')
    await view.getByRole('textbox', { name: /^Reason/ }).fill('Not that one')
    await view.getByRole('button', { name: 'Deny' }).click()
    await expect(view.getByRole('region', { name: 'Question' })).toContainText('mkdir two')
    await view.getByRole('textbox', { name: /^Rule/ }).fill('mkdir t*')
    await view.getByRole('button', { name: 'Always allow' }).click()
    await tiller.finished('Made.')
    expect(tiller.results()[1]).toContain('Not that one')
    expect(['one', 'two', 'three'].map((name) => existsSync(join(workbench.folder, name)))).toEqual([false, true, true])

    // With the view hidden, a question shows as a badge and a notification.
    await view.getByRole('combobox', { name: 'Permissions' }).selectOption('askBeforeEdits')
    await expect(view.getByRole('combobox', { name: 'Permissions' })).toHaveValue('askBeforeEdits')
    const onceHidden = async () => {
      await workbench.runCommand('View: Show Explorer')
      return edit('a.txt', 'old', 'new')
    }
    tiller.script.push(onceHidden, 'Edited.')
    await tiller.send('Edit it.')
    await expect(page.locator('.activitybar').getByRole('tab', { name: /^Tiller/ })).toContainText('1')
    await page
      .locator('.notification-toast', { hasText: 'waiting to edit a.txt' })
      .getByRole('button', { name: 'Show' })
      .click()
    expect(tiller.read('a.txt')).toBe('old\n')
    await tiller.allow()
    await tiller.finished('Edited.')
    expect(tiller.read('a.txt')).toBe('new\n')
  },
)
