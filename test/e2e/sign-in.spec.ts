import { decodeJwt } from 'jose'
import { logInOnPage, NATIVE_CLIENT, startOidc } from '../support/oidc'
import { expect, test } from './tiller'

test('signs in to a gateway, chats and signs out', async ({ workbench, tiller, page, context }, info) => {
  const oidc = await startOidc()
  try {
    const greet = (_body, _response, { headers }) => `Hello, ${decodeJwt(headers.authorization.slice(7)).sub}.`
    const issuer = { issuer: oidc.issuer, clientId: NATIVE_CLIENT, resource: tiller.baseUrl }
    await tiller.start([greet], { 'tiller.signIn': { [tiller.baseUrl]: issuer } })

    await workbench.runCommand('Tiller: Sign In…')
    const [tab] = await Promise.all([context.waitForEvent('page'), workbench.pick('Sign in with a code')])
    const waiting = page.locator('.notification-toast', { hasText: 'Enter the code' })
    const [, code, address] = /Enter the code (\S+) at (\S+)/.exec(await waiting.innerText())
    await workbench.screenshot(info.outputPath('waiting.png'))
    // code-server points a loopback link at its own port proxy, so this goes to the address that is shown.
    await tab.goto(`${address}?user_code=${code}`)
    await logInOnPage(tab)
    await expect(page.locator('.notification-toast', { hasText: 'Signed in to' })).toBeVisible()
    await tab.close()

    await tiller.send('Who am I?')
    await tiller.finished('Hello, ada.')
    await workbench.runCommand('Tiller: Sign Out')
    await workbench.pick('signed in as ada@example.com')
    await expect.poll(() => oidc.revoked).toBe(1)
  } finally {
    oidc.close()
  }
})
