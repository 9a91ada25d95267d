import axe from 'axe-core'
import { SCENES } from './scenes'
import { expect, THEMES, test } from './sidebar'
import VARIABLES from './themes.json'

declare global {
  interface Window {
    axe: typeof axe
  }
}

test.use({ viewport: { width: 280, height: 900 } })

for (const [name, show] of Object.entries(SCENES)) {
  test(`${name} passes axe in every theme, and fits 280 px`, async ({ sidebar, page }) => {
    for (const theme of THEMES) {
      await show(sidebar, theme)
      await page.evaluate(axe.source)
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }))
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      )
      expect(found, theme).toEqual([])
      await page.evaluate(() => sessionStorage.clear())
    }
    const overflowing = await page
      .locator('main, .screen, .question, .transcript > .scroller')
      .evaluateAll((all) => all.filter((area) => area.scrollWidth > area.clientWidth).map((area) => area.className))
    expect(overflowing).toEqual([])
  })
}

test('the stylesheet uses only variables that VS Code defines', ({ site }) => {
  const used = new Set(String(site.files.get('/webview.css')).match(/--vscode-[\w-]+/g))
  expect(used.size).toBeGreaterThan(0)
  expect([...used].filter((name) => !(name in VARIABLES))).toEqual([])
})

test('a first chat loads under 300 KB of script, and a grammar only when code needs it', async ({
  sidebar,
  page,
  site,
}) => {
  const scripts: string[] = []
  page.on('request', (request) => request.resourceType() === 'script' && scripts.push(new URL(request.url()).pathname))
  await sidebar.open()
  expect(scripts.reduce((bytes, path) => bytes + (site.files.get(path)?.length ?? 0), 0)).toBeLessThan(300_000)

  scripts.length = 0
  await sidebar.emit({ type: 'text', delta: '```py\nimport os\n```' })
  await expect(page.locator('.hljs-keyword')).toHaveText('import')
  expect(scripts.map((path) => /(\w+)-\w+\.js$/.exec(path)?.[1]).sort()).toEqual(['core', 'python'])
})
