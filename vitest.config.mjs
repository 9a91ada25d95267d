import { defineConfig } from 'vitest/config'

/** Prompts are Markdown files that the code imports as text, as esbuild does in the build. */
export const markdown = {
  name: 'markdown',
  transform: (text, id) => (id.endsWith('.md') ? `export default ${JSON.stringify(text)}` : undefined),
}

const project = (name, include, testTimeout) => ({ plugins: [markdown], test: { name, include, testTimeout } })

export default defineConfig({
  test: {
    // The default leaves one worker on a two-core machine, where most tests wait on other processes.
    maxWorkers: '100%',
    projects: [
      project('engine', ['test/{unit,scenarios}/**/*.test.ts'], 30_000),
      project('live', ['test/live/**/*.test.ts'], 600_000),
    ],
  },
})
