/**
 * Runs `biome check` on the built-in workflows: node scripts/lint-workflows.mjs [--write] [FILE...]
 * Biome parses a module with a top-level `return` only as Astro's front matter, so each is checked as that, one line down.
 */
import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { parseArgs } from 'node:util'

const FOLDER = 'media/workflows'
const FENCE = '---\n'

const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true })
const all = readdirSync(FOLDER).flatMap((name) => (name.endsWith('.js') ? `${FOLDER}/${name}` : []))
const scripts = positionals.length > 0 ? positionals : all
/** @param {string} script */
const copyOf = (script) => `${script}.astro`
const biome = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome')

try {
  for (const script of scripts) writeFileSync(copyOf(script), FENCE + readFileSync(script, 'utf8') + FENCE)
  const flags = ['--error-on-warnings', ...(values.write ? ['--write'] : [])]
  const { status } = spawnSync(process.execPath, [biome, 'check', ...flags, ...scripts.map(copyOf)], {
    stdio: 'inherit',
  })
  for (const script of values.write ? scripts : [])
    writeFileSync(script, readFileSync(copyOf(script), 'utf8').slice(FENCE.length, -FENCE.length))
  process.exitCode = status ?? 1
} finally {
  for (const script of scripts) rmSync(copyOf(script), { force: true })
}
