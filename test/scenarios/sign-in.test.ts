import { cpSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { decodeJwt, generateKeyPair } from 'jose'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { Accounts } from '../../src/features/accounts'
import { secretFile } from '../../src/node/secret-file'
import { tempProject, writeFiles } from '../support/files'
import { logInOverHttp, NATIVE_CLIENT, startOidc } from '../support/oidc'
import { startServices } from '../support/sign-in-services'

// Nothing is sent to it: it only names what a credential is for.
const GATEWAY = 'https://gateway.example/v1'

function accountsIn(home, { settings = {}, managed, services, secrets = secretFile(home) } = {}) {
  return new Accounts({ home, secrets, settings: () => settings, managed: () => managed }, services)
}

const signIn = (accounts, url, person = {}) =>
  accounts.signIn(url, accounts.waysFor(url)[0], {
    open: logInOverHttp,
    signal: new AbortController().signal,
    ...person,
  })

const tokenOf = async (accounts, url = GATEWAY, ...rest) => (await accounts.credentialFor(url)).token(...rest)

async function company(options) {
  const oidc = await startOidc(options)
  onTestFinished(oidc.close)
  const { home } = tempProject()
  const settings = { signIn: { [`${GATEWAY}/`]: { issuer: oidc.issuer, clientId: NATIVE_CLIENT, resource: GATEWAY } } }
  return { oidc, home, settings, accounts: accountsIn(home, { settings }) }
}

describe('an OpenID provider', () => {
  test('only a sign-in counts at its endpoint, and it counts nowhere else', async () => {
    const { home, accounts } = await company()
    await accountsIn(home).storeKey(GATEWAY, 'an-earlier-key')
    await expect(tokenOf(accounts)).rejects.toThrow(`tiller login ${GATEWAY}`)
    await expect(accounts.storeKey(GATEWAY, 'another')).rejects.toThrow('takes a sign-in, not a key')

    await signIn(accounts, GATEWAY)
    const token = await tokenOf(accounts, 'https://GATEWAY.example:443/v1/')
    expect(decodeJwt(token)).toMatchObject({ aud: GATEWAY, sub: 'ada' })
    expect(accounts.secrets).toContain(token)
    for (const other of ['https://gateway.example/v2', 'http://gateway.example/v1', 'https://gateway.example:8443/v1'])
      expect(await accounts.credentialFor(other)).toBeUndefined()
  })

  test('windows whose secrets arrive late spend a refresh token once', async () => {
    const { oidc, home, settings } = await company()
    const file = secretFile(home)
    const first = accountsIn(home, { settings })
    await signIn(first, GATEWAY)
    const worn = await tokenOf(first)
    const earlier = JSON.parse(readFileSync(join(home, 'credentials.json'), 'utf8')).secrets
    let staleReads = 4
    const secrets = { ...file, get: async (key) => (staleReads-- > 0 ? earlier[key] : file.get(key)) }

    const windows = [first, first, accountsIn(home, { settings })]
    const tokens = await Promise.all(windows.map((each) => tokenOf(each, GATEWAY, undefined, worn)))
    tokens.push(await tokenOf(accountsIn(home, { settings, secrets }), GATEWAY, undefined, worn))
    expect(new Set([worn, ...tokens]).size).toBe(2)
    expect(decodeJwt(tokens[0]).aud).toBe(GATEWAY)
    expect([oidc.grants, oidc.failures]).toEqual([['authorization_code', 'refresh_token'], []])
  })

  test('a machine that shares the secrets but not the lock does not get the sign-in', async () => {
    const { home, settings, accounts } = await company()
    await signIn(accounts, GATEWAY)
    const remote = accountsIn(tempProject().home, { settings, secrets: secretFile(home) })
    await expect(tokenOf(remote)).rejects.toThrow('You are not signed in')
  })

  test('neither an outage nor a stop loses the sign-in, and signing out needs no network', async () => {
    const { oidc, accounts } = await company({ accessSeconds: 30 })
    await signIn(accounts, GATEWAY)
    oidc.isDown = true
    const worn = await tokenOf(accounts)
    await expect(tokenOf(accounts, GATEWAY, undefined, worn)).rejects.toMatchObject({ kind: 'unreachable' })

    Object.assign(oidc, { isDown: false, accessSeconds: 3600 })
    const stop = new AbortController()
    const push = vi.spyOn(oidc.grants, 'push').mockImplementationOnce(() => stop.abort())
    await expect(tokenOf(accounts, GATEWAY, stop.signal)).rejects.toThrow('aborted')
    expect(await tokenOf(accounts)).not.toBe(worn)
    expect([push.mock.calls, oidc.failures]).toEqual([[['refresh_token']], []])

    oidc.isDown = true
    expect(await accounts.signOut(GATEWAY)).toMatch(/^Signed out of .* did not revoke the sign-in: \w/)
    expect(await accounts.list()).toEqual([])
  })

  test('a sign-in that the issuer has ended asks for a new one', async () => {
    const { home, settings, accounts } = await company({ accessSeconds: 30 })
    await signIn(accounts, GATEWAY)
    const copy = tempProject().home
    cpSync(home, copy, { recursive: true })
    expect(await accounts.signOut(GATEWAY)).toBe(`Signed out of ${GATEWAY}.`)
    const problem = await tokenOf(accountsIn(copy, { settings })).catch((error) => error)
    expect([problem.kind, problem.message]).toEqual(['auth', expect.stringMatching(/invalid_grant.*Tiller: Sign In/)])
  })

  test('a refresh token goes only to the issuer that made it', async () => {
    const { oidc, settings, accounts } = await company({ accessSeconds: 30 })
    await signIn(accounts, GATEWAY)
    const credential = await accounts.credentialFor(GATEWAY)
    const other = await company()
    Object.assign(settings, other.settings)
    await expect(credential.token()).rejects.toThrow('You are not signed in')
    expect((await accounts.list())[0].description).toBe('signed in as ada@example.com under earlier settings')
    await accounts.signOut(GATEWAY)
    expect([oidc.revoked, other.oidc.revoked, other.oidc.failures]).toEqual([1, 0, []])
  })

  test.each([
    ['a tunnel keeps its port', 'http://localhost:4321/callback', /^http:\/\/127.0.0.1:4321\/callback$/],
    ['a proxy is not used', 'https://ide.example/proxy/1/callback', /^http:\/\/127.0.0.1:\d+\/callback$/],
  ])('in a remote window %s, and the address can be pasted', async (_, forwarded, redirect) => {
    const { accounts } = await company()
    let address = ''
    await signIn(accounts, GATEWAY, {
      forward: async () => forwarded,
      async open(url) {
        const stopAt = url.searchParams.get('redirect_uri')
        expect(stopAt).toMatch(redirect)
        address = (await logInOverHttp(url, { stopAt })).url
      },
      offerPaste: (take) => take('http://127.0.0.1/callback?code=x&state=y') && take(` ${address}# `),
    })
    expect(decodeJwt(await tokenOf(accounts)).sub).toBe('ada')
  })

  test('a refusal is named but not put on the page, and a cancelled sign-in stores nothing', async () => {
    const { accounts } = await company()
    let page = ''
    function open({ searchParams }) {
      const query = new URLSearchParams({ state: searchParams.get('state'), error: '<b>denied' })
      return fetch(`${searchParams.get('redirect_uri')}?${query}`).then(async (response) => {
        page = await response.text()
      })
    }
    await expect(signIn(accounts, GATEWAY, { open })).rejects.toThrow('refused: <b>denied')
    expect(page).toBe('You can close this page and go back to Tiller.')
    const cancel = new AbortController()
    await expect(signIn(accounts, GATEWAY, { open: () => cancel.abort(), signal: cancel.signal })).rejects.toThrow(
      'abort',
    )
    expect(await accounts.list()).toEqual([])
  })

  test('an issuer needs https', async () => {
    const settings = { signIn: { [GATEWAY]: { issuer: 'http://login.invalid', clientId: 'tiller' } } }
    await expect(signIn(accountsIn(tempProject().home, { settings }), GATEWAY)).rejects.toThrow('may lack https')
  })

  test("a policy's endpoints limit sign-ins, except those that it sets up itself", async () => {
    const { home, settings } = await company()
    const { services } = await startServices()
    const managed = { owner: 'Acme', settings: {}, allow: { endpoints: ['https://models.example'] } }
    const accounts = accountsIn(home, { settings, managed, services })
    await expect(signIn(accounts, GATEWAY)).rejects.toThrow('Acme does not allow')
    managed.settings = settings
    await signIn(accounts, GATEWAY)
    await expect(signIn(accounts, services.chatgpt.baseUrl)).rejects.toThrow('Acme does not allow')
    expect(await accounts.list()).toEqual([{ baseUrl: GATEWAY, description: 'signed in as ada@example.com' }])
  })
})

describe('stand-ins', () => {
  async function consumer() {
    const remote = await startServices()
    const { chatgpt, openrouter } = remote.services
    const accounts = accountsIn(tempProject().home, { services: remote.services })
    return { remote, accounts, openai: chatgpt.baseUrl, openrouter: openrouter.baseUrl }
  }

  test('OpenRouter trades the code for a key', async () => {
    const { remote, accounts, openrouter } = await consumer()
    await signIn(accounts, openrouter)
    expect(await tokenOf(accounts, openrouter)).toBe('sk-or-made-up')
    expect([remote.visits[0].code_challenge_method, remote.posts[0].code_challenge_method]).toEqual(['S256', 'S256'])
    const open = ({ searchParams }) => fetch(`${searchParams.get('callback_url')}&code=wrong`)
    await expect(signIn(accounts, openrouter, { open })).rejects.toThrow('Invalid code or code_verifier')
    expect(await accounts.signOut(openrouter)).toContain('stays valid until you delete it')
    expect(await accounts.credentialFor(openrouter)).toBeUndefined()
  })

  test('ChatGPT registers a client once, and refreshes and revokes as that client', async () => {
    const { remote, accounts, openai } = await consumer()
    await accounts.storeKey(openai, 'a-key')
    await signIn(accounts, openai)
    expect((await accounts.credentialFor(openai)).kind).toBe('chatgpt')
    await tokenOf(accounts, openai, undefined, await tokenOf(accounts, openai))
    await accounts.storeKey(openai, 'a-newer-key')
    expect(await tokenOf(accounts, openai)).toBe('a-newer-key')
    const client = { client_id: 'oaiapp_0', resource: openai }
    expect(remote.posts).toMatchObject([
      { ...client, grant_type: 'authorization_code', redirect_uri: remote.visits[0].redirect_uri },
      { ...client, grant_type: 'refresh_token' },
      { client_id: 'oaiapp_0', token_type_hint: 'refresh_token' },
    ])
    expect([...accounts.secrets]).toEqual(
      expect.arrayContaining([remote.posts[1].refresh_token, remote.posts[2].token]),
    )

    await signIn(accounts, openai)
    const [first, second] = remote.visits
    expect(first).toMatchObject({
      client_id: 'dynamic_agent_client',
      agent_name_hint: 'Tiller',
      ext_agent_host_id: expect.stringMatching(/^urn:uuid:/),
      redirect_uri: expect.stringMatching(/^http:\/\/127.0.0.1:\d+\/auth\/callback$/),
      scope: 'openid profile email offline_access resource.invoke chatgpt.tokens.use.direct',
      resource: openai,
    })
    expect(second).toMatchObject({ ...client, ext_agent_host_id: first.ext_agent_host_id })
    expect(second).not.toHaveProperty('agent_name_hint')
  })

  test('ChatGPT must grant the plan, and sign its ID token', async () => {
    const { remote, accounts, openai } = await consumer()
    remote.scope = 'openid email'
    await expect(signIn(accounts, openai)).rejects.toThrow('did not let Tiller use its plan')
    Object.assign(remote, { scope: undefined, signingKey: (await generateKeyPair('RS256')).privateKey })
    await expect(signIn(accounts, openai)).rejects.toThrow('signature')
    expect(await accounts.list()).toEqual([])
  })
})

describe('the credentials file', () => {
  test('version 1 is read', async () => {
    const { home } = tempProject()
    cpSync('test/fixtures/credentials-v1', home, { recursive: true })
    const settings = { signIn: { [GATEWAY]: { issuer: 'https://login.example', clientId: 'tiller' } } }
    const accounts = accountsIn(home, { settings })
    const tokens = await Promise.all((await accounts.list()).map(({ baseUrl }) => tokenOf(accounts, baseUrl)))
    expect(tokens).toEqual(['a-made-up-key', 'a-made-up-token'])
    await expect(tokenOf(accounts, GATEWAY, undefined, 'a-made-up-token')).rejects.toThrow('has ended')
  })

  test('one that was edited by hand keeps its secrets, and becomes private', async () => {
    const { home } = tempProject()
    writeFiles(home, { 'credentials.json': '\ufeff{ "version": 1, "secrets": { "a": "1" } }\r\n' })
    await secretFile(home).store('b', '2')
    const path = join(home, 'credentials.json')
    expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ version: 1, secrets: { a: '1', b: '2' } })
    expect(statSync(path).mode & 0o777).toBe(0o600)
  })

  test.each(['{ "a": hidden', '[]', '{ "version": 2, "secrets": {} }'])(
    '%s is refused and left alone',
    async (text) => {
      const { home } = tempProject()
      writeFiles(home, { 'credentials.json': text })
      const refusal = /credentials.json: this is damaged, or from a newer version/
      await expect(accountsIn(home).credentialFor(GATEWAY)).rejects.toThrow(refusal)
      await expect(accountsIn(home).storeKey(GATEWAY, 'key')).rejects.toThrow(refusal)
      expect(readFileSync(join(home, 'credentials.json'), 'utf8')).toBe(text)
    },
  )
})
