/** The built command line, a real OpenID provider and a real browser. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { expect, test } from '@playwright/test'
import { SessionStore } from '../../src/node/session-store'
import { logInOnPage, NATIVE_CLIENT, startOidc, WEB_CLIENT } from '../support/oidc'

async function freePort() {
  const probe = createServer()
  await once(probe.listen(0, '127.0.0.1'), 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  return String(port)
}

test('only people who sign in from the right domain can publish and read', async ({ page, context }) => {
  const home = mkdtempSync(join(tmpdir(), 'tiller-share-'))
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const oidc = await startOidc({ webRedirect: `${url}/auth/callback` })
  const env = {
    HOME: home,
    TILLER_HOME: home,
    PATH: process.env.PATH,
    TILLER_SHARE_CLIENT_SECRET: WEB_CLIENT.clientSecret,
  }
  const running = new AbortController()

  function tiller(...args: string[]) {
    const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], { cwd: home, env, signal: running.signal })
    let output = ''
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text))
    child.on('error', (error) => (output += error))
    async function says(pattern: RegExp) {
      await expect.poll(() => output, { intervals: [20] }).toMatch(pattern)
      return pattern.exec(output)?.[1] ?? ''
    }
    return { says, ended: new Promise((done) => child.on('close', () => done(output))) }
  }

  async function logIn(name: string, resource: string) {
    const signIn = { [url]: { issuer: oidc.issuer, clientId: NATIVE_CLIENT, resource } }
    // The model is named because -p wants one, and is never asked.
    writeFileSync(
      join(home, 'config.jsonc'),
      JSON.stringify({ baseUrl: `${url}/v1`, model: 'none', shareUrl: url, signIn }),
    )
    const login = tiller('login', url)
    await context.clearCookies()
    await page.goto(await login.says(/Sign in at (\S+)\n/))
    await logInOnPage(page, name)
    expect(await login.ended).toContain('Signed in')
  }

  try {
    const sso = ['--issuer', oidc.issuer, '--audience', url, '--client-id', WEB_CLIENT.clientId]
    await tiller('share-server', '--port', port, ...sso, '--domain', 'Example.com').says(/Serving/)
    const store = new SessionStore(home, [home])
    const log = store.create()
    log.claim()
    log.append({ type: 'user', id: '1', text: 'Fix the <b>cart</b>' })
    log.append({ type: 'assistant', model: 'none', text: `It **rounds** now. ![](${url}/leak)`, calls: [] })
    log.release()
    const send = (...args: string[]) => tiller('-r', log.id, ...args).ended as Promise<string>
    const share = () => send('-p', '/share --yes')

    const anonymous = JSON.stringify({ baseUrl: `${url}/v1`, model: 'none', shareUrl: url })
    expect(await send('--config', anonymous, '-p', '/share --yes')).toContain('needs you to sign in')
    await logIn('ada', `${url}/another-service`)
    expect(await share()).toContain('"aud" claim')
    await logIn('eve@example.org', url)
    expect(await share()).toContain('addresses at example.com')
    expect(readdirSync(join(home, 'shares'))).toEqual([])
    await logIn('ada', url)
    const link = /<(http\S+)>/.exec(await share())?.[1] ?? ''

    await context.clearCookies()
    await page.goto(link)
    await logInOnPage(page, 'eve@example.org')
    await expect(page.getByText('addresses at example.com')).toBeVisible()

    await context.clearCookies()
    await context.addCookies([{ name: 'tiller-reader', value: 'made.up.value', url }])
    const requested: string[] = []
    page.on('request', (request) => requested.push(request.url()))
    await page.goto(link)
    await logInOnPage(page, 'bob')
    await expect(page.getByRole('heading', { name: 'Fix the <b>cart</b>' })).toBeVisible()
    await expect(page.locator('strong')).toHaveText('rounds')
    // The policy lets the page's own style through.
    await expect(page.locator('main')).toHaveCSS('max-width', '800px')
    expect(page.url()).toBe(link)
    expect(requested).not.toContain(`${url}/leak`)

    expect(await send('-p', '/unshare')).toContain('is deleted')
    expect((await page.reload())?.status()).toBe(404)
  } finally {
    running.abort()
    oidc.close()
    rmSync(home, { recursive: true, force: true })
  }
})
