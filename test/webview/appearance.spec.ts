import axe from 'axe-core'
import { eachScene, showCrowd } from './scenes'
import { expect, THEMES, test } from './sidebar'
import VARIABLES from './themes.json'

declare global {
  interface Window {
    axe: typeof axe
  }
}

test.use({ viewport: { width: 280, height: 900 } })

/** A theme changes only colours, so the other rules need to run just once. */
const COLOUR_RULES = ['color-contrast', 'link-in-text-block']

test('every scene passes axe in every theme, and fits 280 px', async ({ sidebar, page }) => {
  test.setTimeout(240_000)
  await page.addInitScript(axe.source)
  for await (const scene of eachScene(sidebar)) {
    for (const theme of THEMES) {
      await sidebar.applyTheme(theme)
      const found = await page.evaluate(
        async (runOnly) => {
          const { violations } = await window.axe.run({ runOnly, preload: false, resultTypes: ['violations'] })
          return violations.flatMap(({ id, nodes }) =>
            nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
          )
        },
        theme === 'dark' ? undefined : COLOUR_RULES,
      )
      expect.soft(found, `${scene}, ${theme}`).toEqual([])
    }
    const overflowing = await page
      .locator('main, .screen, .dock, .question, .transcript > .scroller')
      .evaluateAll((all) => all.filter((area) => area.scrollWidth > area.clientWidth).map((area) => area.className))
    expect.soft(overflowing, scene).toEqual([])
  }
})

test('in a short window a crowded dock keeps the question and the composer in view', async ({ sidebar, page }) => {
  await page.setViewportSize({ width: 280, height: 500 })
  await sidebar.open()
  await showCrowd(sidebar)
  for (const name of ['Allow once', 'Deny', 'Stop', /^Context and cost/])
    await expect(sidebar.button(name)).toBeInViewport({ ratio: 1 })
  await sidebar.button('Keep all').focus()
  await expect(sidebar.button('Keep all')).toBeInViewport()
})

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
