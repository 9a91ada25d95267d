import { decodeJwt } from 'jose'
import { logInOnPage, NATIVE_CLIENT, startOidc } from '../support/oidc'
import { expect, test } from './tiller'

test('signs in to a gateway, chats and signs out', async ({ workbench, tiller, page, context }, info) => {
  const oidc = await startOidc()
  try {
    const greet = (_body, _response, { headers }) => `Hello, ${decodeJwt(headers.authorization.slice(7)).sub}.`
    const issuer = { issuer: oidc.issuer, clientId: NATIVE_CLIENT, resource: tiller.baseUrl }
    await tiller.start([greet], { 'tiller.signIn': { [tiller.baseUrl]: issuer } })

    await workbench.runCommand('Tiller: Sign In')
    const [tab] = await Promise.all([context.waitForEvent('page'), workbench.pick('Sign in with your browser')])
    await expect(page.locator('.quick-input-widget')).toContainText('paste its address here')
    await workbench.screenshot(info.outputPath('waiting.png'))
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
