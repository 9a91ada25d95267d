import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { call } from '../support/mock-model'
import { expect, inOneWindow } from './tiller'

const edit = (file_path, old_string, new_string) => call('edit_file', { file_path, old_string, new_string })
const lookUp = (args) => call('tool', { name: 'code_lookup', arguments: args })

const next = inOneWindow('working beside the user', { 'editor.formatOnSave': true })

next(
  "the user's unsaved typing is seen and survives an edit, which no formatter follows",
  async ({ workbench, tiller, page }) => {
    workbench.writeFiles({ 'a.json': '{"old":1,\n      "ugly"  :2}\n', 'b.json': '{"old":1,   "x":2}' })
    await tiller.start([
      call('grep', { pattern: 'mine' }),
      edit('a.json', '"old"', '"new"'),
      edit('b.json', '"old"', '"new"'),
      'Done.',
    ])
    await workbench.openFile('a.json')
    await page.keyboard.press('ArrowRight')
    await page.keyboard.insertText('"mine":0,')
    await expect(page.locator('.tab.dirty')).toBeVisible()
    await tiller.send('Rename the key.')
    await tiller.finished('Done.')
    expect(tiller.results()[0]).toContain('"mine":0')
    expect(tiller.read('a.json')).toBe('{"mine":0,"new":1,\n      "ugly"  :2}\n')
    expect(tiller.read('b.json')).toBe('{"new":1,   "x":2}')
  },
)

next('bytes, links and modes survive the workspace API', async ({ workbench, tiller }) => {
  const legacy = (word) => Buffer.from(`# caf\xe9\r\n${word}\nlast`, 'latin1')
  workbench.writeFiles({ 'run.sh': legacy('old') })
  const [script, link] = ['run.sh', 'link.sh'].map((name) => join(workbench.folder, name))
  chmodSync(script, 0o755)
  symlinkSync('run.sh', link)
  await tiller.start([
    edit('link.sh', 'old', 'new'),
    call('write_file', { file_path: 'x/y/z.txt', content: 'z' }),
    'Done.',
  ])
  await tiller.send('Go.')
  await tiller.finished('Done.')
  expect(readFileSync(script).equals(legacy('new'))).toBe(true)
  expect([lstatSync(link).isSymbolicLink(), statSync(script).mode & 0o777, tiller.read('x/y/z.txt')]).toEqual([
    true,
    0o755,
    'z',
  ])
})

next(
  'the model can ask the language server, and hears of new errors but not old ones',
  async ({ workbench, tiller }) => {
    workbench.writeFiles({
      'tsconfig.json': '{}',
      'price.ts': 'export function price(): number {\n  return 1\n}\nexport const broken: boolean = 5\n',
      'cart.ts': "import { price } from './price'\n\nexport const total = price()\n",
      'data.json': '{"a": 1}\n',
    })
    await tiller.start([
      lookUp({ kind: 'definition', symbol: 'price', file_path: 'cart.ts', line: 3 }),
      lookUp({ kind: 'references', symbol: 'price', file_path: 'price.ts' }),
      lookUp({ kind: 'symbols', file_path: 'price.ts' }),
      edit('price.ts', 'return 1', "return 'one'"),
      'All good.',
      'I see the error.',
    ])
    await tiller.send('Go.')
    await expect(tiller.view.getByText('1 new error')).toBeVisible({ timeout: 60_000 })
    await expect(tiller.view.getByRole('button', { name: 'Stop', exact: true })).toBeHidden()
    const [definition, references, outline] = tiller.results()
    expect(definition).toBe('price.ts\n1:export function price(): number {')
    expect(references).toContain('3:export const total = price()')
    expect(outline).toMatch(/1:function price\n4:(constant|variable) broken/)
    const told = JSON.stringify(tiller.requests.at(-1).messages.filter(({ role }) => role === 'user'))
    expect(told).toContain("price.ts:2: Type 'string' is not assignable to type 'number'.")
    expect(told).not.toContain('boolean')

    // Other languages are checked through a tab.
    await workbench.openFile('tsconfig.json')
    tiller.script.splice(0, Number.POSITIVE_INFINITY, edit('data.json', '1}', '1,, }'), 'Edited.', 'Oops.')
    await tiller.send('Now the data.')
    await expect.poll(() => JSON.stringify(tiller.requests.at(-1))).toContain('data.json:1:')
  },
)

next('typing goes on undisturbed while Tiller edits and asks', async ({ workbench, tiller, page }) => {
  workbench.writeFiles({ 'mine.txt': '', 'other.css': 'a { color: red }\n' })
  const typed = async () => {
    await expect(page.locator('.tab.dirty')).toBeVisible()
    return edit('other.css', 'red', 'blue')
  }
  await tiller.start([typed, call('bash', { command: 'touch made' }), 'Done.'])
  await tiller.send('Go.')
  await workbench.openFile('mine.txt')
  await page.keyboard.type('1')
  await expect(tiller.view.getByRole('button', { name: 'Allow once' })).toBeVisible()
  await expect(page.locator('.tab', { hasText: 'other.css' })).toBeVisible()
  await page.keyboard.type('2 \n3')
  await page.keyboard.press('Control+S')
  await expect.poll(() => tiller.read('mine.txt')).toBe('12 \n3')
  await expect(tiller.view.getByRole('button', { name: 'Allow once' })).toBeVisible()
})
