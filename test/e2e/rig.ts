/** Fixtures that drive the packaged extension in a real VS Code. `npm run package` must have run. */
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { type BrowserContext, test as base, expect, type FrameLocator, type Page } from '@playwright/test'
import { QUIET_SETTINGS, settingsFile, startCodeServer } from '../../scripts/code-server.mjs'

export { expect }

const DEFAULT_SETTINGS = {
  ...QUIET_SETTINGS,
  'workbench.colorTheme': 'Dark Modern',
  'files.autoSave': 'off',
  'remote.autoForwardPorts': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  // Puts the terminal's text in the DOM, where a test can read it.
  'terminal.integrated.gpuAcceleration': 'off',
  // A test must not find the model servers of whoever runs it.
  'tiller.localServers': [],
}

/** By the kind that a webview's body reports. */
const THEMES = {
  dark: 'Dark Modern',
  light: 'Light Modern',
  'high-contrast': 'Dark High Contrast',
  'high-contrast-light': 'Light High Contrast',
}

interface Server {
  url: string
  password: string
  /** Holds the profile, the home folder and every workspace. */
  root: string
  tillerHome: string
}

/** One VS Code window on an empty folder. Prepare its files and settings, then `open` it. */
export class Workbench {
  readonly folder: string
  readonly tillerHome: string
  /** Tiller's webview, once `openTiller` has shown it. */
  readonly view: FrameLocator
  private settings: Record<string, unknown> = {}

  constructor(
    readonly page: Page,
    private readonly server: Server,
  ) {
    this.folder = join(mkdtempSync(join(server.root, 'workspace-')), 'project')
    this.tillerHome = server.tillerHome
    this.view = page
      .frameLocator('iframe.webview.ready[src*="extensionId=tiller.tiller"]')
      .frameLocator('#active-frame')
    mkdirSync(this.folder)
    this.configure(DEFAULT_SETTINGS)
  }

  /** Adds to this test's user settings. Follow with `open` or `reload`: a window that is starting misses changes. */
  configure(settings: Record<string, unknown>): void {
    Object.assign(this.settings, settings)
    write(settingsFile(this.server.root), JSON.stringify(this.settings))
  }

  writeFiles(files: Record<string, string | Uint8Array>): void {
    for (const [path, content] of Object.entries(files)) write(join(this.folder, path), content)
  }

  copyIn(source: string): void {
    cpSync(source, this.folder, { recursive: true })
  }

  async open(): Promise<void> {
    const { url, password } = this.server
    await this.page.request.post(`${url}/login`, { form: { password }, maxRedirects: 0 })
    await this.page.goto(`${url}/?folder=${encodeURIComponent(this.folder)}`)
    await this.started()
  }

  async reload(): Promise<void> {
    await this.page.reload()
    await this.started()
  }

  async openTiller(): Promise<FrameLocator> {
    // A click on the tab that is showing would hide it.
    const tab = this.page.locator('.activitybar').getByRole('tab', { name: /^Tiller/ })
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click()
    await expect(this.view.locator('#root > *').first()).toBeVisible()
    return this.view
  }

  /** Runs a command by its title in the palette, such as "Tiller: New Chat". */
  async runCommand(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title)
  }

  async openFile(path: string): Promise<void> {
    const name = path.slice(path.lastIndexOf('/') + 1)
    await this.quickOpen(join(this.folder, path), name)
    await expect(this.page.locator('.tab.active', { hasText: name })).toBeVisible()
    await expect(this.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`)).toBeVisible()
  }

  /** Chooses a row of the quick pick that is showing. */
  async pick(label: string, timeout?: number): Promise<void> {
    await this.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click({ timeout })
  }

  /** Tiller's view must be open, since that is where the change is awaited. */
  async switchTheme(kind: keyof typeof THEMES): Promise<void> {
    await this.runCommand('Preferences: Color Theme')
    await this.page.getByPlaceholder(/^Select Color Theme/).fill(THEMES[kind])
    await this.pick(THEMES[kind])
    await expect(this.view.locator('body')).toHaveAttribute('data-vscode-theme-kind', `vscode-${kind}`)
  }

  async screenshot(path: string): Promise<void> {
    await this.page.screenshot({ path, animations: 'disabled' })
  }

  private async quickOpen(query: string, label: string): Promise<void> {
    // A view takes the focus a moment after the command that showed it, which closes the palette.
    await expect(async () => {
      await this.page.keyboard.press('F1')
      await this.page.locator('.quick-input-box input').fill(query, { timeout: 5000 })
      await this.pick(label, 15_000)
    }).toPass({ timeout: 90_000 })
  }

  private async started(): Promise<void> {
    await this.page
      .locator('.activitybar')
      .getByRole('tab', { name: /^Tiller/ })
      .waitFor()
  }
}

function write(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 5 })

interface WorkerFixtures {
  searchPath?: string
  vsix: string
  server: Server
  cachingContext: BrowserContext
}

export const test = base.extend<{ workbench: Workbench }, WorkerFixtures>({
  /** The PATH of the server, and so of Tiller. */
  searchPath: [process.env.PATH, { scope: 'worker', option: true }],
  vsix: [join(__dirname, '../../tiller.vsix'), { scope: 'worker', option: true }],

  server: [
    async ({ vsix, searchPath }, use) => {
      const root = realpathSync(mkdtempSync(join(tmpdir(), 'tiller-e2e-')))
      const home = join(root, 'home')
      const tillerHome = join(home, '.tiller')
      // VS Code asks a login shell for its environment, and the system's profile may set a PATH of its own.
      write(join(home, '.bash_profile'), `PATH=${JSON.stringify(searchPath)}\n`)
      // Nothing else is inherited, least of all an API key.
      const env = { PATH: searchPath, SHELL: '/bin/bash', LANG: 'C.UTF-8', HOME: home, TILLER_HOME: tillerHome }
      // A new profile takes up what is in this folder. This one runs only when VS Code is asked for its models.
      cpSync(join(__dirname, 'lm-provider'), join(root, 'extensions', 'test.lm-provider-1.0.0'), { recursive: true })
      // Without a gallery, no window asks the internet for updates.
      const { url, password, stop } = await startCodeServer({
        profile: root,
        vsix,
        env: { ...env, EXTENSIONS_GALLERY: '{}' },
      })
      await use({ url, password, root, tillerHome })
      await stop()
      remove(root)
    },
    // The first run installs code-server.
    { scope: 'worker', timeout: 600_000 },
  ],

  /** Keeps VS Code's 16 MB script from one test to the next, which takes a cache on disk. */
  cachingContext: [
    async ({ playwright, launchOptions, headless }, use) => {
      const context = await playwright.chromium.launchPersistentContext('', { ...launchOptions, headless })
      await use(context)
      await context.close()
    },
    { scope: 'worker' },
  ],

  context: ({ cachingContext }, use) => use(cachingContext),

  page: async ({ context, server, viewport }, use) => {
    const page = await context.newPage()
    if (viewport) await page.setViewportSize(viewport)
    // VS Code keeps its state and its secrets in the browser, and no test may find those of another.
    const devtools = await context.newCDPSession(page)
    await devtools.send('Storage.clearDataForOrigin', { origin: server.url, storageTypes: 'all' })
    await devtools.detach()
    await use(page)
    // Unloading the page ends its extension host, which would otherwise wait hours for it to reconnect.
    await Promise.all([page.waitForEvent('close'), page.close({ runBeforeUnload: true })])
  },

  workbench: async ({ page, server }, use) => {
    remove(server.tillerHome)
    await use(new Workbench(page, server))
  },
})
