/** A real OpenID provider on loopback, for Vitest and Playwright alike. Any name logs in, with any password. */
import { generateKeyPairSync, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
// @ts-expect-error It ships no types.
import Provider from 'oidc-provider'

export const NATIVE_CLIENT = 'tiller'
export const WEB_CLIENT = { clientId: 'share-server', clientSecret: 'a secret of the share server' }

const SCOPE = 'openid email offline_access'
const signingKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })
const emailOf = (sub = '') => (sub.includes('@') ? sub : `${sub}@example.com`)

const clientsFor = (webRedirect = '') => [
  {
    client_id: NATIVE_CLIENT,
    application_type: 'native',
    token_endpoint_auth_method: 'none',
    // On loopback, any port will do.
    redirect_uris: ['http://127.0.0.1/callback'],
    grant_types: ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'],
  },
  { client_id: WEB_CLIENT.clientId, client_secret: WEB_CLIENT.clientSecret, redirect_uris: [webRedirect] },
]

/**
 * An access token asked for with a `resource` is a JWT with that as its `aud`, and with `email`. `grants` lists the
 * type of each grant that succeeded, `failures` the errors of the others. The caller must `close` it.
 */
export async function startOidc({ webRedirect = 'http://127.0.0.1/callback', accessSeconds = 3600 } = {}) {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const issuer = `http://127.0.0.1:${Object(server.address()).port}`
  const state = { accessSeconds, isDown: false, grants: Array.of<string>(), failures: Array.of<string>(), revoked: 0 }
  const day = 86_400
  const provider = new Provider(issuer, {
    clients: clientsFor(webRedirect),
    jwks: { keys: [signingKey] },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    claims: { openid: ['sub'], email: ['email', 'email_verified'] },
    conformIdTokenClaims: false,
    findAccount: (_context: unknown, sub: string) => ({
      accountId: sub,
      claims: () => ({ sub, email: emailOf(sub), email_verified: true }),
    }),
    extraTokenClaims: (_context: unknown, { accountId = '' }) => ({ email: emailOf(accountId), email_verified: true }),
    ttl: {
      AccessToken: () => state.accessSeconds,
      ...Object.fromEntries(
        ['DeviceCode', 'Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map((name) => [name, day]),
      ),
    },
    features: {
      deviceFlow: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_context: unknown, audience: string) => ({
          audience,
          scope: SCOPE,
          accessTokenFormat: 'jwt',
        }),
      },
    },
  })
  provider.use(async (context: { body: unknown }, next: () => Promise<void>) => {
    await next()
    // Its pages would load a font from the web.
    if (typeof context.body === 'string') context.body = context.body.replace(/@import url\(.*?\);/g, '')
    // Clients wait five seconds between polls unless they are told otherwise.
    if (Object(context.body).device_code) Object.assign(Object(context.body), { interval: 1 })
  })
  provider.on('grant.success', ({ oidc = Object() }) => state.grants.push(oidc.params.grant_type))
  provider.on('grant.error', (_context: unknown, { error = '' }) => state.failures.push(error))
  provider.on('grant.revoked', () => state.revoked++)
  const serve = provider.callback()
  server.on('request', (request, response) => (state.isDown ? request.destroy() : serve(request, response)))
  return Object.assign(state, { issuer, close: () => void server.close().closeAllConnections() })
}

/** Goes from the provider's first page, or a device's page with its code, to wherever the consent leads. */
export async function logInOnPage(page: import('@playwright/test').Page, login = 'ada') {
  const name = page.getByPlaceholder('Enter any login')
  const confirm = page.getByRole('button', { name: 'Continue' })
  await name.or(confirm).waitFor()
  if (await confirm.isVisible()) await confirm.click()
  await name.fill(login)
  await page.getByPlaceholder('and password').fill('anything')
  await page.getByRole('button', { name: 'Sign-in' }).click()
  await confirm.click()
}

/** The same without a browser. Gives the page that it ends on, or with `stopAt` the first address that starts so. */
export async function logInOverHttp(start: string | URL, { login = 'ada', stopAt = '', cookies = new Map() } = {}) {
  let url = new URL(start)
  let body: URLSearchParams | undefined
  for (let step = 0; step < 30; step++) {
    if (stopAt && url.href.startsWith(stopAt)) return { url: url.href, status: 0, text: '', cookies }
    const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') }
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' })
    for (const [, name, value] of response.headers.getSetCookie().map((line) => /^(.*?)=([^;]*)/.exec(line) ?? []))
      cookies.set(name, value)
    const text = await response.text()
    const action = /name="(prompt|xsrf)"/.test(text) && /<form[^>]* action="(.*?)"/.exec(text)?.[1]
    const next = response.headers.get('location') ?? action
    if (!next) return { url: url.href, status: response.status, text, cookies }
    const hidden = [...text.matchAll(/type="hidden" name="(.*?)" value="(.*?)"/g)].map((match) => match.slice(1))
    body = action ? new URLSearchParams({ ...Object.fromEntries(hidden), login, password: 'anything' }) : undefined
    url = new URL(next, url)
  }
  throw new Error(`The sign-in goes round in circles at ${url.href}.`)
}
