// Runs the sections of the benchmark, one at a time. docs/performance.md describes them.
import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { parseArgs } from 'node:util'

/** A section is a file of this folder. As in the tests, its name says which runner it needs. */
const RUNNERS = {
  test: 'npx vitest run --config test/bench/vitest.config.mjs',
  spec: 'npx playwright test --config test/bench/playwright.config.ts',
}
const sections = new Map(
  readdirSync(import.meta.dirname).flatMap((file) => {
    const [name, kind] = file.split('.')
    return kind in RUNNERS ? [[name, `${RUNNERS[kind]} ${file}`]] : []
  }),
)

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'no-peers': { type: 'boolean' }, write: { type: 'boolean' } },
})
const names = positionals.length > 0 ? positionals : [...sections.keys()]
if (!names.every((name) => sections.has(name))) {
  console.error(`Usage: npm run bench -- [${[...sections.keys()].join('] [')}] [--no-peers] [--write]`)
  process.exit(2)
}

const env = { ...process.env, BENCH_PEERS: values['no-peers'] ? '' : 'peers', BENCH_WRITE: values.write ? '1' : '' }
const failed = names.filter(
  (name) => spawnSync(sections.get(name), { env, shell: true, stdio: 'inherit' }).status !== 0,
)
if (failed.length > 0) {
  console.error(`Failed: ${failed.join(', ')}`)
  process.exitCode = 1
}
