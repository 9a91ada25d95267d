import { reply, START } from './events'
import { expect, test } from './sidebar'

test('a reply streamed in pieces reads the same as the whole of it', async ({ sidebar, page }) => {
  const text = [
    '# Plan',
    '1. first\n\n2. second\n   - nested\n\n3. third',
    'Title\n=====',
    '```\ncode\n\nwith a gap\n```',
    '| a | b |\n|---|---|\n| 1 | 2 |',
    '> quoted\r\n> twice',
    'The **end**.',
  ].join('\n\n')
  await sidebar.open([reply(text)])
  const whole = await page.locator('.markdown').innerHTML()

  await sidebar.open([START])
  for (const delta of text.match(/.{1,3}/gs) ?? []) await sidebar.emit({ type: 'text', delta })
  expect(await page.locator('.markdown').innerHTML()).toBe(whole)
  await expect(page.getByRole('cell')).toHaveText(['1', '2'])
})

test('streaming leaves finished blocks, and a selection in them, untouched', async ({ sidebar, page }) => {
  await sidebar.open([START, { type: 'text', delta: 'First paragraph.\n\nSecond' }])
  await page.getByText('First paragraph.').selectText()
  await sidebar.emit({ type: 'text', delta: ' paragraph.\n\nThird.' })
  await sidebar.emit(reply('First paragraph.\n\nSecond paragraph.\n\nThird.'))
  await expect(page.locator('.markdown p')).toHaveCount(3)
  expect(await page.evaluate(() => String(getSelection()))).toBe('First paragraph.')
})

test('code is highlighted as it grows and can be copied, even inside a list', async ({ sidebar, page }) => {
  await sidebar.open([START, { type: 'text', delta: '- Use:\n  ```ts\n  const a = "<b>"\n' }])
  await expect(page.locator('.hljs-keyword')).toHaveText(['const'])
  await sidebar.emit({ type: 'text', delta: '  return a\n  ```' })
  await expect(page.locator('.hljs-keyword')).toHaveText(['const', 'return'])
  await sidebar.button('Copy').click()
  await sidebar.expectPosted({ type: 'copy', text: 'const a = "<b>"\nreturn a' })
})

test('links go to the host, and their clicks never reach VS Code’s own handler', async ({ sidebar, page, site }) => {
  await sidebar.open([
    reply('[site](https://example.com/a) [mail](mailto:a@example.com) [file](my%20docs/a.md#L4) [line](a.ts:7)'),
  ])
  await page.evaluate(() => document.body.addEventListener('click', () => document.body.remove()))
  for (const name of ['site', 'mail', 'file', 'line']) await page.getByRole('link', { name }).click()
  await sidebar.expectPosted(
    { type: 'openUrl', url: 'https://example.com/a' },
    { type: 'openUrl', url: 'mailto:a@example.com' },
    { type: 'open', location: { path: 'my docs/a.md', line: 4 } },
    { type: 'open', location: { path: 'a.ts', line: 7 } },
  )
  await expect(page).toHaveURL(site.url)
})

test('inline code is a link only when it is clearly a path', async ({ sidebar, page }) => {
  const paths = ['src/a.ts:12', 'cart.ts:3-9', './lib/b.js', 'C:\\app\\c.cs', 'app/[id]/page.tsx']
  const others = ['res.json', 'a/b', 'npm test', '127.0.0.1:8080', 'example.com/a.html', 'https://example.com/a.js']
  await sidebar.open([reply([...paths, ...others].map((code) => `\`${code}\``).join(' '))])
  await expect(page.getByRole('link')).toHaveText(paths)
  await page.getByRole('link').first().click()
  await sidebar.expectPosted({ type: 'open', location: { path: 'src/a.ts', line: 12 } })
})

test('hostile Markdown makes no request, runs no script, and shows its HTML as text', async ({
  sidebar,
  page,
  site,
}) => {
  const leak = `${site.url}/leak?secret=dummy`
  const html = [
    '<img src=x onerror="document.title=1">',
    '<script>document.title=1</script>',
    '<iframe src="/leak"></iframe>',
    '<style>@import "/leak";</style>',
    'inline <code><svg onload="document.title=1"></code>',
    '<meta http-equiv="refresh" content="0;url=/leak">',
  ]
  const markdown = [
    `![chart](${leak}) ![by reference][leak] ![<img src=x>](data:image/png;base64,AAAA)`,
    '[a](javascript:document.title=1) [b](command:workbench.action.quit) [c](vscode://x/y) [d](data:text/html,x)',
    '[e](//server/share) [f](file://server/share) [g](JaVaScRiPt%3Aalert(1)) [h](java&#115;cript:alert(1))',
    '```"><img src=x>\ncode\n```',
    `[leak]: ${leak}`,
  ]
  await sidebar.open([reply('Ready.')])
  await page.evaluate(() => document.fonts.ready)
  const attempts: string[] = []
  // A request that the policy blocked is logged, so this shows that the renderer does not rely on the policy.
  page.on('console', (message) => attempts.push(message.text()))
  page.on('request', (request) => attempts.push(request.url()))

  await sidebar.emit(reply([...html, ...markdown].join('\n\n')))
  for (const source of html) await expect(sidebar.transcript).toContainText(source)
  await expect(sidebar.transcript).toContainText('[image: chart]')
  await expect(sidebar.transcript.locator('a, img, script, iframe, style, svg, meta')).toHaveCount(0)
  await expect(page).toHaveTitle('Tiller')
  expect(attempts).toEqual([])
})
