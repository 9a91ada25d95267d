import type { Entry } from '../../src/protocol/entries'
import type { SessionEvent } from '../../src/protocol/events'
import { at, call, DIFF, DONE, onFile, reply, START, step, user } from './events'
import { expect, test } from './sidebar'

const NPM_TEST = { action: 'run', subject: 'npm test' } as const

test('an edit is one line, whose path opens the file and which opens to a numbered diff', async ({ sidebar, page }) => {
  await sidebar.open(step(onFile('edit', 'src/cart.ts'), { view: DIFF }))
  const line = sidebar.button('Edited src/cart.ts +3 −1')
  await page.getByRole('link', { name: 'src/cart.ts' }).click()
  await sidebar.expectPosted({ type: 'open', location: { path: '/project/src/cart.ts' } })
  await expect(line).toHaveAttribute('aria-expanded', 'false')

  await line.press('Enter')
  await expect(page.locator('.diff-number')).toHaveText(['11', '12', '12', '13', '14', '15'])
  await expect(page.locator('.diff-removed .diff-text')).toHaveText('return sum(items)')
})

test('a command opens to its output without escape sequences, and links to the whole of it', async ({
  sidebar,
  page,
}) => {
  const output = '\x1b]0;title\x07\x1b[?25l10%\r\x1b[2K100%\r\n\x1b[31mfailed\x1b(B\x1b[0m <b>\x1b[3'
  const view = { type: 'terminal', command: 'npm test', output, file: '/logs/1.txt' } as const
  await sidebar.open(step(NPM_TEST, { outcome: 'failed', facts: ['failed', '2.1 s'], view }))
  await sidebar.button('Ran npm test · failed · 2.1 s').click()
  expect(await page.locator('.view-output').textContent()).toBe('100%\r\nfailed <b>')
  await page.getByRole('link', { name: 'Open full output' }).click()
  await sidebar.expectPosted({ type: 'open', location: { path: '/logs/1.txt' } })
})

test('consecutive reads and searches fold into one line, but a failed one stays in sight', async ({
  sidebar,
  page,
}) => {
  const locations = [{ ...at('src/b.ts', 4), text: 'total()' }]
  await sidebar.open([
    ...step(onFile('read', 'a.ts')),
    ...step(onFile('read', 'b.ts')),
    ...step({ action: 'search', subject: 'total' }, { view: { type: 'locations', locations, omitted: 7 } }),
    ...step(onFile('read', 'gone.ts'), { outcome: 'error', view: { type: 'text', text: 'No such file.' } }),
  ])
  await expect(page.locator('.line')).toHaveText(['Explored 2 files, 1 search', 'Could not read gone.ts'])

  for (const name of [/^Explored/, /^Searched for total/, /^Could not/]) await sidebar.button(name).click()
  await expect(sidebar.transcript).toContainText(/and 7 more.*No such file/)
  await page.getByRole('link', { name: 'src/b.ts:4' }).click()
  await sidebar.expectPosted({ type: 'open', location: { path: '/project/src/b.ts', line: 4 } })
})

test('a file being written and a running command show as they stream, then fold', async ({ sidebar, page }) => {
  await sidebar.open([START])
  await sidebar.emit({ type: 'draft', index: 0, label: onFile('write', 'a.ts'), delta: 'export const a' })
  await expect(sidebar.transcript).toContainText(/Writing a\.ts.*export const a/)

  const delta = `${'line\n'.repeat(50)}newest`
  await sidebar.emit(call('c', NPM_TEST), { type: 'tool_start', callId: 'c' }, { type: 'output', callId: 'c', delta })
  await expect(sidebar.transcript).toContainText(/Running npm test.*newest/s)
  await sidebar.emit({ type: 'result', callId: 'c', outcome: 'ok', text: '', view: { type: 'text', text: 'newest' } })
  await expect(page.getByText('newest')).toHaveCount(0)
})

test('a sub-agent’s steps nest under its own while it works', async ({ sidebar, page }) => {
  const child = (entry: Entry): SessionEvent => ({ type: 'child', callId: 'a', entry })
  await sidebar.open([START, call('a', { action: 'delegate', subject: 'Audit' }), { type: 'tool_start', callId: 'a' }])
  await sidebar.emit(...step(NPM_TEST).map(child), child(reply('All good.')))
  await expect(page.locator('.nested')).toContainText(/Ran npm test.*All good/)

  await sidebar.emit({ type: 'result', callId: 'a', outcome: 'ok', text: '' })
  await expect(page.getByText('All good.')).toHaveCount(0)
  await sidebar.button('Delegated Audit').click()
  await expect(page.getByText('All good.')).toBeVisible()
})

test('reasoning is folded until it is opened', async ({ sidebar, page }) => {
  await sidebar.open([START, { type: 'reasoning', delta: 'Let me see.' }])
  await expect(page.getByRole('status')).toHaveText('Thinking')
  await expect(page.getByText('Let me see.')).toHaveCount(0)
  await sidebar.button('Reasoning').click()
  await sidebar.emit(reply('Done.', { reasoning: 'Let me see.' }))
  await expect(page.getByText('Let me see.')).toBeVisible()
})

test('only the latest error offers its fixes, and Retry goes once the chat moves on', async ({ sidebar, page }) => {
  const failure = (message: string): SessionEvent => ({
    type: 'turn_end',
    outcome: 'failed',
    problem: { message, fixes: ['retry', 'pickModel'] },
  })
  await sidebar.open([user('Hi'), failure('First.'), failure('Second.')])
  await expect(page.getByRole('alert')).toHaveText('Second.')
  await sidebar.button('Retry').click()
  await sidebar.button('Choose a model').click()
  await sidebar.expectPosted({ type: 'command', command: { type: 'retry' } }, { type: 'action', action: 'pickModel' })

  await sidebar.emit(START, reply('Hello.'), DONE)
  await expect(sidebar.button('Retry')).toHaveCount(0)
})

test('a running turn says what it waits for, counting up or down', async ({ sidebar, page }) => {
  const now = Date.UTC(2030, 0)
  const line = page.locator('.status-line')
  await page.clock.setFixedTime(now)
  await sidebar.open([user('Hi'), START])
  await expect(line).toHaveText('Working')

  await sidebar.emit({ type: 'status', text: 'Waiting for gpt-5.5' })
  await page.clock.setFixedTime(now + 75_000)
  await expect(line).toHaveText('Waiting for gpt-5.5 · 1 min 15 s')

  await sidebar.emit({ type: 'status', text: 'Rate limited', until: now + 83_000 })
  await expect(line).toHaveText('Rate limited · 8 s left')
  await sidebar.emit(DONE)
  await expect(line).toBeEmpty()
})
