/** The fixture for the webview's tests, which stands in for the extension host. */
import { test as base, expect, type Locator, type Page } from '@playwright/test'
import { EMPTY_CHAT } from '../../src/protocol/chat'
import type { SessionEvent } from '../../src/protocol/events'
import type { Offer } from '../../src/protocol/offer'
import { reduce } from '../../src/protocol/reduce'
import type { FromWebview, SidebarState, ToWebview } from '../../src/protocol/sidebar'
import { type Site, startSite } from './site'
import VARIABLES from './themes.json'

export { expect }

/** The columns of themes.json, which holds what VS Code 1.114 gives a webview in its default themes. */
export const THEMES = ['dark', 'light', 'high-contrast', 'high-contrast-light'] as const
export type Theme = (typeof THEMES)[number]

const STATE: SidebarState = {
  model: 'gpt-5.5',
  demo: false,
  permissionLevel: 'standard',
  localServers: [],
  commands: [
    { name: 'new', description: 'Start a new chat' },
    { name: 'model', description: 'Choose a model' },
    { name: 'rename', description: 'Rename this chat' },
  ],
}

export const OFFER: Offer = {
  modes: [
    { name: 'build', description: 'Reads, edits and runs' },
    { name: 'plan', description: 'Only reads' },
    { name: 'compose', description: 'Agrees a spec', model: 'gpt-5.5-pro' },
  ],
  commands: [{ name: 'compact', description: 'Summarize the chat to make room' }],
  skills: [
    {
      name: 'release-notes',
      description: 'Draft the changelog from the commits since the last tag, grouped by what a user would notice.',
      argumentHint: '[version]',
      origin: 'project',
      path: '/project/.tiller/skills/release-notes/SKILL.md',
    },
    { name: 'review', description: 'Look for real bugs.', origin: 'built-in', path: '/skills/review/SKILL.md' },
  ],
  workflows: [],
  harnesses: [],
  skipped: [{ path: '/project/.claude/skills/torn/SKILL.md', reason: 'Its header has no closing --- line.' }],
}

declare global {
  interface Window {
    posted: FromWebview[]
  }
}

export class Sidebar {
  readonly message: Locator
  readonly transcript: Locator

  constructor(
    readonly page: Page,
    private readonly url: string,
  ) {
    this.message = page.getByRole('textbox', { name: 'Message' })
    this.transcript = page.getByRole('group', { name: 'Transcript' })
  }

  /** Loads the page on a chat with these events. A second call is like hiding the view and showing it again. */
  async open(events: SessionEvent[] = [], state: Partial<SidebarState> = {}, theme: Theme = 'dark'): Promise<void> {
    await this.page.goto(this.url)
    await this.applyTheme(theme)
    await this.expectPosted({ type: 'ready' })
    await this.show(events, state)
  }

  /** Opens another chat in the page that is loaded. */
  show(events: SessionEvent[] = [], state: Partial<SidebarState> = {}): Promise<void> {
    return this.receive(
      { type: 'chat', chat: reduce(EMPTY_CHAT, events) },
      { type: 'state', state: { ...STATE, ...state } },
      { type: 'changes', files: [] },
    )
  }

  /** Resolves once the messages have been rendered. */
  async receive(...messages: ToWebview[]): Promise<void> {
    await this.page.evaluate((json) => {
      for (const data of JSON.parse(json)) dispatchEvent(new MessageEvent('message', { data }))
    }, JSON.stringify(messages))
    await this.frames()
  }

  emit(...events: SessionEvent[]): Promise<void> {
    return this.receive({ type: 'events', events })
  }

  setState(state: Partial<SidebarState>): Promise<void> {
    return this.receive({ type: 'state', state: { ...STATE, ...state } })
  }

  setOffer(offer: Partial<Offer> = {}): Promise<void> {
    return this.receive({ type: 'offer', offer: { ...OFFER, ...offer } })
  }

  /** Lets a render, and the observers that follow it, finish. */
  frames(): Promise<unknown> {
    return this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))))
  }

  /** Checks all that the webview has posted since the last check. */
  async expectPosted(...messages: FromWebview[]): Promise<void> {
    await expect.poll(() => this.page.evaluate(() => window.posted)).toEqual(messages)
    await this.page.evaluate(() => window.posted.splice(0))
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true })
  }

  async applyTheme(theme: Theme): Promise<void> {
    const column = THEMES.indexOf(theme)
    const variables = Object.entries(VARIABLES).map(([name, values]) => [name, values[column] ?? ''] as const)
    await this.page.evaluate(
      ({ theme, variables }) => {
        const { style } = document.documentElement
        for (const [name, value] of variables) style.setProperty(name, value)
        // A webview is transparent, and this is what lies behind it.
        style.background = 'var(--vscode-sideBar-background)'
        document.body.dataset.vscodeThemeKind = `vscode-${theme}`
        document.body.className = `vscode-${theme}`
      },
      { theme, variables },
    )
    // The toolkit's buttons copy their colours a frame later.
    await this.frames()
  }
}

function installApi(): void {
  window.posted = []
  const api = {
    postMessage: (message: FromWebview) => window.posted.push(JSON.parse(JSON.stringify(message))),
    getState: () => JSON.parse(sessionStorage.getItem('state') ?? 'null') ?? undefined,
    setState: (state: unknown) => sessionStorage.setItem('state', JSON.stringify(state)),
  }
  Object.assign(window, { acquireVsCodeApi: () => api })
}

export const test = base.extend<{ sidebar: Sidebar }, { site: Site }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const site = await startSite()
      await use(site)
      site.close()
    },
    { scope: 'worker' },
  ],

  sidebar: async ({ page, site }, use) => {
    const uncaught: Error[] = []
    page.on('pageerror', (error) => uncaught.push(error))
    await page.addInitScript(installApi)
    await use(new Sidebar(page, site.url))
    expect(uncaught).toEqual([])
  },
})
