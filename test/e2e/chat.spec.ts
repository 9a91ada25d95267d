import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { call, chunk, MODEL, sendJson, startMockModel, startStream } from '../support/mock-model'
import { expect, inOneWindow, test } from './tiller'

test('first run: the demo fixes a failing test on a temporary copy', async ({ workbench }) => {
  await workbench.open()
  const view = await workbench.openTiller()
  await view.getByRole('button', { name: 'Try the demo' }).click()
  await expect(view.getByText(/scripted demo/i).first()).toBeVisible()
  await view.getByRole('button', { name: 'Allow once' }).click()
  await expect(view.getByText('Now the tests again.')).toBeVisible()
  await view.getByRole('button', { name: 'Allow once' }).click()
  await expect(view.getByText('Both tests pass.')).toBeVisible()
  await expect(workbench.page.locator('.terminal-wrapper.active .xterm-rows')).toContainText('# fail 0')
})

test('first run: a key is verified, a model picked, and both survive a reload', async ({ workbench, page }) => {
  const KEY = 'sk-right-0123456789'
  const mock = await startMockModel(['Hello.'], { apiKey: KEY })
  await workbench.open()
  const view = await workbench.openTiller()
  await view.getByRole('button', { name: 'Connect a provider' }).click()
  await workbench.pick('Another endpoint')
  await page.getByPlaceholder('https://example.com/v1').fill(mock.baseUrl)
  await page.keyboard.press('Enter')
  await page.getByPlaceholder('Paste your key').fill('sk-wrong')
  await page.keyboard.press('Enter')
  await expect(page.locator('.quick-input-message')).toContainText('Incorrect API key')
  await page.getByPlaceholder('Paste your key').fill(KEY)
  await page.keyboard.press('Enter')
  await workbench.pick(MODEL)
  await expect(view.getByRole('textbox', { name: 'Message' })).toBeFocused()

  await workbench.reload()
  await workbench.openTiller()
  await view.getByRole('textbox', { name: 'Message' }).fill('Hi')
  await view.getByRole('button', { name: 'Send' }).click()
  await expect(view.getByText('Hello.')).toBeVisible()
  expect(() => execFileSync('grep', ['-r', KEY, join(workbench.tillerHome, '../..')])).toThrow()
  mock.close()
})

test('first run: a local server is offered, and needs no key', async ({ workbench }) => {
  const mock = await startMockModel()
  workbench.configure({ 'tiller.localServers': [mock.baseUrl] })
  await workbench.open()
  const view = await workbench.openTiller()
  await view.getByRole('button', { name: new RegExp(new URL(mock.baseUrl).host) }).click()
  await workbench.pick(MODEL)
  await expect(view.getByRole('button', { name: new RegExp(MODEL) })).toBeVisible()
  mock.close()
})

const next = inOneWindow('everyday chats')

next('history searches, reopens, renames and deletes', async ({ workbench, tiller, page }) => {
  await tiller.start(['About apples.', 'About pears.'])
  await tiller.send('Apples?')
  await tiller.finished('About apples.')
  await tiller.send('/new')
  await expect(tiller.view.getByText('About apples.')).toBeHidden()
  await tiller.send('Pears?')
  await tiller.finished('About pears.')

  const rows = page.locator('.quick-input-list .monaco-list-row')
  const press = async (title, button) => {
    await rows.filter({ hasText: title }).hover()
    await rows.filter({ hasText: title }).getByRole('button', { name: button }).click()
  }
  await workbench.runCommand('Tiller: Chat History')
  await press('Apples?', 'Rename')
  await expect(page.locator('.quick-input-box input')).toHaveValue('Apples?')
  await page.locator('.quick-input-box input').fill('Orchard')
  await page.keyboard.press('Enter')
  await press('Pears?', 'Delete')
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click()
  await expect(rows).toHaveText([/Orchard/])
  await page.keyboard.type('orch')
  await page.keyboard.press('Enter')
  await expect(tiller.view.getByText('About apples.')).toBeVisible()
})

next('a turn searches, reads, edits and tests a third-party package', async ({ workbench, tiller }) => {
  workbench.copyIn(join(__dirname, '../../node_modules/minimist'))
  const original = tiller.read('index.js')
  const [right, wrong] = ["if (typeof x === 'number') { return true; }", "if (typeof x === 'string') { return true; }"]
  workbench.writeFiles({ 'index.js': original.replace(right, wrong) })
  const modules = join(__dirname, '../../node_modules')
  const runTests = call('bash', { command: `NODE_PATH="${modules}" node "${modules}/tape/bin/tape" 'test/*.js'` })
  await tiller.start([
    runTests,
    call('grep', { pattern: 'isNumber' }),
    call('read_file', { file_path: 'index.js' }),
    call('edit_file', { file_path: 'index.js', old_string: wrong, new_string: right }),
    runTests,
    'Fixed `isNumber` in `index.js:15`.',
  ])
  await tiller.send('The tests fail. Fix them.')
  await tiller.allow()
  await expect(tiller.step('Edited')).toContainText('+1')
  await tiller.allow()
  await tiller.finished('Fixed')

  expect(tiller.read('index.js')).toBe(original)
  expect(tiller.results()).toEqual(
    [/# fail/, /index\.js/, /function isNumber/, /Edited/, /# ok/].map((p) => expect.stringMatching(p)),
  )
  // VS Code's proxy support would make one for each request.
  expect(tiller.connections.length).toBeLessThan(tiller.requests.length)
  await tiller.view.getByText('index.js:15').click()
  await expect(workbench.page.locator('.statusbar')).toContainText('Ln 15')
})

next('mentions and the selection go with the message', async ({ workbench, tiller, page }) => {
  workbench.writeFiles({ 'src/basket.js': 'const basket = 1\n', 'notes.txt': 'first\nsecond\nthird\n' })
  await tiller.start(['Seen.'])
  await workbench.openFile('notes.txt')
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('Shift+End')
  await expect(tiller.view.getByText('notes.txt:2')).toBeVisible()
  await tiller.message.pressSequentially('Compare @bskt')
  await expect(tiller.view.getByRole('option', { name: /basket\.js/ })).toBeVisible()
  await page.keyboard.press('Enter')
  await page.keyboard.press('Enter')
  await tiller.finished('Seen.')
  expect(tiller.requests[0].messages[1].content).toMatch(
    /^Compare @src\/basket.js.*"notes.txt:2">\nsecond\n.*const basket = 1/s,
  )
})

next('Stop ends a command, and an error carries its fix', async ({ tiller }) => {
  const refuse = (_, response) => sendJson(response, 400, { error: { message: 'Not today' } })
  await tiller.start([call('bash', { command: 'echo $$ > pid; echo started; sleep 600' }), refuse, 'Better.'])
  await tiller.send('Wait.')
  await tiller.allow()
  await expect(tiller.view.getByText('started', { exact: true })).toBeVisible()
  await tiller.view.getByRole('button', { name: 'Stop', exact: true }).click()
  await expect(tiller.step('Stopped running')).toBeVisible()
  expect(() => process.kill(Number(tiller.read('pid')), 0)).toThrow()

  await tiller.send('Again.')
  await expect(tiller.view.getByText(/Not today/).first()).toBeVisible()
  await tiller.view.getByRole('button', { name: /Retry|Try again/ }).click()
  await tiller.finished('Better.')
})

next('nothing that a model writes loads a resource or runs', async ({ tiller, page }) => {
  const seen = []
  page.on('request', (request) => request.url().includes('leak') && seen.push(request.url()))
  await tiller.start([])
  const url = `${tiller.baseUrl}/leak`
  tiller.script.push(
    `![x](${url}) <img src="${url}" onerror="document.title='ran'"> <script src="${url}"></script>\n\nEnd.`,
  )
  await tiller.send('Go.')
  await tiller.finished('End.')
  const blocked = await tiller.view.locator('body').evaluate(
    (_, target) =>
      fetch(target).then(
        () => false,
        () => true,
      ),
    url,
  )
  expect([blocked, seen]).toEqual([true, []])
})

next('a reload in mid-turn loses nothing, and the turn can be taken up again', async ({ workbench, tiller }) => {
  const hang = (_, response) => void startStream(response).write(chunk({ content: 'Thinking it over' }))
  await tiller.start([call('write_file', { file_path: 'a.txt', content: 'a' }), hang, 'Carried on.'])
  await tiller.send('Write a file.')
  await expect(tiller.view.getByText('Thinking it over')).toBeVisible()

  // Hiding the view unloads its page.
  await workbench.runCommand('View: Show Explorer')
  await workbench.openTiller()
  await expect(tiller.view.getByText('Thinking it over')).toBeVisible()

  await workbench.reload()
  await workbench.openTiller()
  await expect(tiller.step('Wrote')).toContainText('a.txt')
  await expect(async () => {
    await tiller.message.fill('Go on.')
    await tiller.message.press('Enter')
    await expect(tiller.view.getByText('Carried on.')).toBeVisible({ timeout: 3000 })
  }).toPass()
  expect(JSON.stringify(tiller.requests.at(-1))).toContain('Write a file.')
})
