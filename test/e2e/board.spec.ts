import { execFileSync } from 'node:child_process'
import { call } from '../support/mock-model'
import { expect, test } from './tiller'

const create = (title, task) => ({ name: 'session', args: { action: 'create', title, task } })
const write = (path, content) => call('write_file', { file_path: path, content })

/** Each chat is known by its first message, and takes its replies in turn. */
function routed(replies) {
  return ({ messages }) => {
    const first = JSON.stringify(messages.find(({ role }) => role === 'user').content)
    const [, steps] = Object.entries(replies).find(([start]) => first.includes(start))
    return steps.shift() ?? 'Noted.'
  }
}

test('children work on the board, and chats run in tabs', async ({ workbench, tiller, page }, info) => {
  const frame = (kind) => page.frameLocator(`iframe.webview.ready${kind}`).frameLocator('#active-frame')
  const [sidebar, tab] = [frame('[src*="purpose=webviewView"]'), frame(':not([src*="purpose=webviewView"])')]
  const button = (view, name) => view.getByRole('button', { name, exact: true })
  const row = (title) => sidebar.getByRole('region', { name: 'Board' }).getByRole('listitem').filter({ hasText: title })
  const activeTab = page.locator('.tab.active')
  async function send(view, text) {
    await view.getByRole('textbox', { name: 'Message' }).fill(text)
    await button(view, 'Send').click()
  }
  const git = (...args) => execFileSync('git', args, { cwd: workbench.folder, encoding: 'utf8' })

  workbench.writeFiles({ 'README.md': '# Shop\n' })
  git('init', '-q', '-b', 'main')
  git('config', 'user.name', 'Test')
  git('config', 'user.email', 'test@example.com')
  git('add', '-A')
  git('commit', '-qm', 'Start')
  const model = routed({
    'Split this': [
      { calls: [create('Prices', 'Write the prices'), create('Guide', 'Write the guide')] },
      'Both started.',
    ],
    'Write the prices': [write('prices.txt', 'tea 3\n'), 'Tea is priced.', write('more.txt', 'jam 4\n'), 'Jam too.'],
    'Write the guide': [
      call('ask_user', { question: 'For whom?', options: ['Buyers'] }),
      call('bash', { command: 'sleep 600' }),
    ],
    'Take a note': [write('note.txt', 'Buy milk\n'), 'The note is saved.'],
  })
  await tiller.start(Array(30).fill(model), {
    'tiller.experimental.orchestrator': true,
    'tiller.permissionLevel': 'allowAll',
  })

  await test.step('two children start, and one asks', async () => {
    await sidebar.getByRole('combobox', { name: 'Mode' }).selectOption('orchestrator')
    await send(sidebar, 'Split this in two')
    await expect(row('Prices')).toContainText(/Done.*1 file/)
    await expect(row('Guide')).toContainText('Waiting for you')
    await expect(sidebar.getByRole('region', { name: 'Question' })).toContainText('From: Guide')
    await button(sidebar, 'Open Guide').click()
    await expect(activeTab).toHaveText('Guide (waiting)')
    await expect(tab.getByRole('region', { name: 'Question' })).toContainText('For whom?')
    await workbench.screenshot(info.outputPath('board.png'))
    await button(sidebar, 'Buyers').click()
    await expect(row('Guide')).toContainText(/Working.*sleep 600/)
    await expect(activeTab).toHaveText('Guide (working)')
  })

  await test.step('one is cancelled, and the other is spoken to, compared and merged', async () => {
    await button(sidebar, 'Cancel Guide').click()
    await expect(row('Guide')).toContainText('Cancelled')
    await expect(page.locator('.terminal-wrapper')).toHaveCount(0)
    await workbench.runCommand('View: Close All Editors')
    await button(sidebar, 'Open Prices').click()
    await expect(tab.getByText('Tea is priced.')).toBeVisible()
    await send(tab, 'Add jam')
    await expect(row('Prices')).toContainText(/Done.*2 files/)
    await button(sidebar, 'Diff Prices').click()
    await expect(page.locator('.multiDiffEntry', { hasText: 'more.txt' })).toContainText('jam')
    await workbench.screenshot(info.outputPath('diff.png'))
    await workbench.runCommand('View: Close All Editors')
    await button(sidebar, 'Merge Prices').click()
    await expect(row('Prices')).toContainText('Merged')
    expect(git('show', 'main:prices.txt', 'main:more.txt')).toBe('tea 3\njam 4\n')
  })

  await test.step('a chat in a tab survives a reload, and its buttons are its own', async () => {
    await workbench.runCommand('Tiller: New Chat in Editor')
    await send(tab, 'Take a note')
    await expect(tab.getByText('The note is saved.')).toBeVisible()
    await expect(activeTab).toHaveText('Take a note')
    // Unlike the browser's reload, this one waits until the layout is saved.
    await Promise.all([page.waitForEvent('load'), workbench.runCommand('Developer: Reload Window')])
    await expect(tab.getByText('The note is saved.')).toBeVisible()
    await expect(row('Guide')).toContainText('Cancelled')
    await expect(tab.getByRole('region', { name: 'Changed files' })).toContainText('note.txt')
    await workbench.screenshot(info.outputPath('tab.png'))
    await button(tab, 'Undo all').click()
    await expect.poll(() => git('status', '--porcelain')).toBe('')
    expect(tiller.read('prices.txt')).toBe('tea 3\n')
  })
})
