import { defineConfig } from '@playwright/test'
import config from '../../playwright.config'

const e2e = config.projects.find(({ name }) => name === 'e2e')

export default defineConfig({
  ...config,
  reporter: 'dot',
  projects: [{ ...e2e, testDir: '.', testMatch: '*.spec.ts', timeout: 600_000 }],
})
