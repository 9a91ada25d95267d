import { defineConfig } from 'vitest/config'
import { markdown } from '../../vitest.config.mjs'

export default defineConfig({
  plugins: [markdown],
  test: {
    include: ['test/bench/*.test.ts'],
    testTimeout: 900_000,
    hookTimeout: 120_000,
    reporters: 'dot',
    disableConsoleIntercept: true,
  },
})
