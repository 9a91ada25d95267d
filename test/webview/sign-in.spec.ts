/** The built command line signs in at a real OpenID provider through a real browser. No webview is involved. */
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { test as base, expect } from '@playwright/test'
import { createRemoteJWKSet, jwtVerify } from 'jose'
import { logInOnPage, NATIVE_CLIENT, startOidc } from '../support/oidc'

/** A gateway that greets whoever its issuer vouches for, and a way to run `tiller` against it. */
async function startCompany() {
  const oidc = await startOidc()
  const keys = createRemoteJWKSet(new URL(`${oidc.issuer}/jwks`))
  const server = createServer(async ({ method, headers }, response) => {
    const token = headers.authorization?.replace('Bearer ', '') ?? ''
    const verified = await jwtVerify(token, keys, { issuer: oidc.issuer, audience: gateway }).catch(() => undefined)
    if (!verified || method !== 'POST') return void response.writeHead(verified ? 404 : 401).end()
    const choices = [{ index: 0, delta: { content: `Hello, ${verified.payload.sub}.` }, finish_reason: 'stop' }]
    response.setHeader('content-type', 'text/event-stream')
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const gateway: string = `http://127.0.0.1:${Object(server.address()).port}/v1`
  const signIn = { [gateway]: { issuer: oidc.issuer, clientId: NATIVE_CLIENT, resource: gateway } }
  const config = JSON.stringify({ baseUrl: gateway, model: 'any', signIn })
  const cwd = mkdtempSync(join(tmpdir(), 'tiller-test-'))
  const env = { PATH: process.env.PATH, HOME: cwd, TILLER_HOME: join(cwd, 'home') }
  const children: ChildProcess[] = []

  function start(...args: string[]) {
    const child = spawn(process.execPath, [resolve('dist/cli.js'), '--config', config, ...args], { cwd, env })
    children.push(child)
    let output = ''
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        output += text
      })
    }
    async function address() {
      await expect.poll(() => output).toMatch(/Sign in at \S+\n/)
      return /Sign in at (\S+)/.exec(output)?.[1] ?? ''
    }
    return { child, address, finished: once(child, 'close').then(([code]) => `${code}: ${output}`) }
  }

  function close() {
    for (const child of children) child.kill()
    oidc.close()
    server.close().closeAllConnections()
    rmSync(cwd, { recursive: true, force: true, maxRetries: 5 })
  }

  return { oidc, gateway, start, run: (...args: string[]) => start(...args).finished, close }
}

const test = base.extend<{ company: Awaited<ReturnType<typeof startCompany>> }>({
  company: async ({ context }, use) => {
    await context.clearCookies()
    const company = await startCompany()
    await use(company)
    company.close()
  },
})

test('signs in, refreshes once for two processes, and signs out', async ({ page, company }) => {
  const { oidc, gateway, start, run } = company
  oidc.accessSeconds = 30
  const login = start('login', gateway)
  await page.goto(await login.address())
  await logInOnPage(page)
  await expect(page.getByText('You can close this page')).toBeVisible()
  expect(await login.finished).toMatch(/^0: .*Signed in to/s)

  oidc.accessSeconds = 3600
  for (const answer of await Promise.all([run('-p', 'Hi'), run('-p', 'Hi')]))
    expect(answer).toMatch(/^0: .*Hello, ada/s)
  expect([oidc.grants, oidc.failures]).toEqual([['authorization_code', 'refresh_token'], []])

  expect([await run('logout'), oidc.revoked]).toEqual([`0: Signed out of ${gateway}.\n`, 1])
  expect(await run('-p', 'Hi')).toMatch(/^1: .*tiller login http/s)
})

test('signs in with a code, and stores a key from a pipe', async ({ page, company: { gateway, start, run } }) => {
  const login = start('login', gateway, '--device')
  await page.goto(await login.address())
  const code = await page.locator('code').innerText()
  await logInOnPage(page, 'grace')
  expect(await login.finished).toMatch(new RegExp(`^0: Enter the code ${code} `))
  expect(await run('-p', 'Hi')).toMatch(/^0: .*Hello, grace/s)

  const piped = start('login', `${gateway}/other`)
  piped.child.stdin.end('\ufeffa-piped-key\r\n')
  expect(await piped.finished).toMatch(/^0: .*Stored the key/s)
  expect(await run('login')).toBe(`0: ${gateway}: signed in as grace@example.com\n${gateway}/other: a key\n`)
})
