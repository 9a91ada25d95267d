/** The README's first commands. They rebuild dist/, so they run here, with no other test beside them. */
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { CACHE, ensureCodeServer } from '../../scripts/programs.mjs'

const home = join(tmpdir(), `tiller-start-${process.pid}`)
/** With no display, `npm start` looks for no desktop VS Code. */
const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, npm_config_update_notifier: 'false' }

test.beforeAll(() => {
  ensureCodeServer()
  mkdirSync(join(home, '.cache/tiller'), { recursive: true })
  symlinkSync(join(CACHE, 'code-server'), join(home, '.cache/tiller/code-server'))
})
test.afterAll(() => rmSync(home, { recursive: true, maxRetries: 5 }))

test('npm run demo fixes the sample', () => {
  expect(execFileSync('npm', ['run', 'demo'], { env, encoding: 'utf8', stdio: 'pipe' })).toContain('Both tests pass.')
})

test('npm start serves VS Code, with Tiller and the sample, behind the password that it prints', async ({
  request,
}) => {
  test.skip(process.platform !== 'linux', 'Elsewhere it would open the desktop VS Code of whoever runs the tests.')
  const npm = spawn('npm', ['start'], { env: { ...env, EXTENSIONS_GALLERY: '{}' }, detached: true })
  const ended = once(npm, 'close')
  let output = ''
  for (const stream of [npm.stdout, npm.stderr]) stream.on('data', (text) => (output += text))
  try {
    await expect.poll(() => output, { timeout: 120_000 }).toContain('Press Ctrl+C')
    const [, address, password] = /Address +(\S+)\s+Password +(\S+)/.exec(output)
    const { origin, searchParams } = new URL(address)
    expect(await (await request.get(address)).text()).not.toContain('workbench')
    await request.post(`${origin}/login`, { form: { password }, maxRedirects: 0 })
    expect(await (await request.get(address)).text()).toContain('workbench')
    expect(existsSync(join(searchParams.get('folder'), 'src/cart.js'))).toBe(true)
    expect(String(readdirSync(join(home, '.cache/tiller/profiles/browser/extensions')))).toContain('tiller.tiller')
  } finally {
    process.kill(-npm.pid, 'SIGINT')
    await ended
  }
})
