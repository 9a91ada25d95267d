import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { call } from '../support/mock-model'
import { expect, test } from './tiller'

const EVERYTHING = resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js')
const use = (name, args) => call('mcp_call', { name, arguments: args })

test('a server is approved, searched, called and killed, and the chat carries on', async ({
  workbench,
  tiller,
  page,
}, info) => {
  // It starts once, so that it stays dead when it is killed.
  const script = `[ -e ../pid ] && { echo 'No second life' >&2; exit 1; }; echo $$ > ../pid; exec "$0" "$1"`
  const entry = { command: 'sh', args: ['-c', script, process.execPath, EVERYTHING], env: { TOKEN: `$\{input:token}` } }
  const inputs = [{ type: 'promptString', id: 'token', description: 'Your token', password: true }]
  workbench.writeFiles({ '.vscode/mcp.json': `// Ours\n${JSON.stringify({ inputs, servers: { everything: entry } })}` })
  const pidFile = join(workbench.folder, '../pid')
  const row = (name) => page.getByRole('treeitem', { name })
  async function act(name, action) {
    await row(name).hover()
    await row(name).getByRole('button', { name: action }).click()
  }
  async function type(text) {
    await page.locator('.quick-input-box input').fill(text)
    await page.keyboard.press('Enter')
  }

  const sum = use('everything__get-sum', { a: 2, b: 3 })
  const steps = [
    call('mcp_tool_search', { query: 'add two numbers' }),
    sum,
    use('everything__get-env', {}),
    'It is five.',
  ]
  await tiller.start([...steps, sum, 'I carry on without it.'], {
    'tiller.permission': { mcp: { '*get-env': 'allow' } },
  })

  await page
    .locator('.notification-toast', { hasText: 'until you approve it' })
    .getByRole('button', { name: 'Review' })
    .click()
  const dialog = page.locator('.monaco-dialog-box')
  await expect(dialog).toContainText('No second life')
  await workbench.screenshot(info.outputPath('approval.png'))
  expect(existsSync(pidFile)).toBe(false)
  await dialog.getByRole('button', { name: 'Approve' }).click()

  await page.getByRole('button', { name: 'MCP Servers Section' }).click()
  await act('everything, Needs a value', 'Sign In')
  await expect(page.locator('.quick-input-widget')).toContainText('Your token')
  await type('a-very-secret-token')
  await row(/^everything, Running · \d+ tools/).click()
  await expect(row(/echo/)).toBeVisible()

  await tiller.send('Add 2 and 3.')
  await expect(tiller.view.getByText('"b": 3')).toBeVisible()
  await workbench.screenshot(info.outputPath('question.png'))
  await tiller.view.getByRole('button', { name: 'Always allow' }).click()
  await tiller.finished('It is five.')
  expect(tiller.results()).toEqual(
    [/^everything__get-sum/, / is 5/, /"TOKEN": "\[redacted key\]"/].map((text) => expect.stringMatching(text)),
  )
  await tiller.message.fill('/everything:')
  await expect(tiller.view.getByRole('option', { name: /everything:simple-prompt/ })).toBeVisible()

  process.kill(Number(readFileSync(pidFile, 'utf8')), 'SIGKILL')
  await expect(row('everything, Failed')).toBeVisible()
  await tiller.send('Once more.')
  await tiller.finished('I carry on without it.')
  expect(tiller.results().at(-1)).toContain('It exited with code 1. No second life')
  // VS Code drops the row from a click that comes while it redraws the tree.
  await expect(row(/^It exited with code 1/)).toBeVisible()
  await act('everything, Failed', 'Show MCP Server Output')
  await expect(page.locator('.part.panel')).toContainText(/It.was.ended.by.SIGKILL/)
  await workbench.screenshot(info.outputPath('failed.png'))
  await act('everything, Failed', 'Disable')
  await expect(row('everything, Disabled')).toBeVisible()

  await workbench.runCommand('Tiller: Add MCP Server')
  await expect(page.locator('.quick-input-widget')).toContainText('The command that starts it')
  await type(`"${process.execPath}" "${resolve('test/support/mcp-server.mjs')}"`)
  await expect(page.locator('.quick-input-widget')).toContainText('A name for it')
  await type('mine')
  await expect(row('mine, Running · 8 tools')).toBeVisible()
})
