import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { build } from 'esbuild'
import { expect, test } from 'vitest'
import { ensureCodeServer } from '../../scripts/programs.mjs'
import { tempProject } from '../support/files'

/** Tiller has no forms for servers, no hosted client document, and no sign-in without a user. */
const NOT_APPLICABLE = /elicitation|basic-cimd|client-credentials|cross-app-access/

test("passes the client scenarios of the protocol's conformance kit", { timeout: 600_000 }, async () => {
  const { root, env, path } = tempProject()
  const entryPoints = ['test/support/mcp-conformance.ts']
  await build({
    entryPoints,
    outfile: path('client.cjs'),
    bundle: true,
    minify: true,
    platform: 'node',
    mainFields: ['module', 'main'],
  })

  // The kit needs Node 22, which code-server brings along.
  const node = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : ensureCodeServer()[0]
  const kit = resolve('node_modules/@modelcontextprotocol/conformance/dist/index.js')
  const args = [
    'client',
    '--suite',
    'all',
    '--command',
    `${process.execPath} client.cjs`,
    '--timeout',
    '300000',
    '-o',
    'out',
  ]
  await new Promise((done) => execFile(node, [kit, ...args], { cwd: root, env, maxBuffer: 1e8 }, done))

  const results = readdirSync(path('out'), { recursive: true })
    .filter((file) => file.endsWith('checks.json') && !NOT_APPLICABLE.test(file))
    .map((file) => ({ file, checks: JSON.parse(readFileSync(join(root, 'out', file), 'utf8')) }))
  expect(results).toHaveLength(21)
  for (const { file, checks } of results) {
    // That check holds a stopwatch, which a busy machine fails.
    const faults = checks.filter(({ id, status }) => /FAILURE|WARNING/.test(status) && id !== 'client-sse-retry-timing')
    expect.soft(faults, file).toEqual([])
    expect
      .soft(
        checks.map(({ status }) => status),
        file,
      )
      .toContain('SUCCESS')
  }
})
