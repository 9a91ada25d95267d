import { defineConfig } from '@playwright/test'
import { ensureChromium } from './scripts/programs.mjs'

export default defineConfig({
  workers: 1,
  retries: 0,
  reporter: 'list',
  forbidOnly: Boolean(process.env.CI),
  use: {
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: ensureChromium(),
      // Playwright turns most background traffic off. With no name but loopback resolving, none is left.
      args: ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'],
    },
  },
  projects: [
    {
      name: 'webview',
      testDir: 'test/webview',
      timeout: 60_000,
      expect: { timeout: 15_000 },
      // A new context is a new browser window, which costs more than most of these tests.
      use: { viewport: { width: 400, height: 700 }, reuseContext: true },
    },
    {
      name: 'e2e',
      testDir: 'test/e2e',
      // A cold workbench takes most of a minute on a busy two-core machine.
      timeout: 360_000,
      expect: { timeout: 60_000 },
      use: { viewport: { width: 1280, height: 800 }, actionTimeout: 90_000 },
    },
    {
      name: 'live',
      testDir: 'test/live',
      testMatch: '*.spec.ts',
      // The first run downloads the model, and a CPU reads the prompt for minutes.
      timeout: 1_800_000,
      expect: { timeout: 600_000 },
      use: { viewport: { width: 1280, height: 800 } },
    },
  ],
})
