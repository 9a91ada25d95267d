import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/bench/*.test.ts'],
    testTimeout: 900_000,
    hookTimeout: 120_000,
    reporters: 'dot',
    disableConsoleIntercept: true,
  },
})
