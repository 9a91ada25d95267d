/** The credentials for one server's address. The SDK speaks the protocol, and this keeps what it needs. */
import type {
  AuthOptions,
  FetchLike,
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client'
import { type Browser, withRedirect } from '../../../node/redirect'
import { loadSdk } from './sdk'
import type { Remote } from './target'
import type { Vault } from './vault'

export class SignInNeeded extends Error {
  constructor() {
    super('It needs you to sign in.')
  }
}

export type { Browser }

interface Credentials {
  redirectUrl: string
  client?: StoredOAuthClientInformation
  tokens?: StoredOAuthTokens
  discovery?: OAuthDiscoveryState
}

export class Account {
  /** What the server asked for when it last refused a request. */
  private challenge: { scope?: string; resourceMetadataUrl?: URL } = {}

  constructor(
    private readonly vault: Vault,
    private readonly log: (line: string) => void,
  ) {}

  readonly fetch: FetchLike = async (url, init) => {
    const response = await fetch(url, init)
    if ([401, 403].includes(response.status) && response.headers.has('www-authenticate')) {
      const { scope, resourceMetadataUrl } = (await loadSdk()).extractWWWAuthenticateParams(response)
      this.challenge = { scope, resourceMetadataUrl }
    }
    return response
  }

  /** Sends and refreshes the stored tokens. Before a sign-in there is none, so nothing is registered unasked. */
  async stored(remote: Remote): Promise<OAuthClientProvider | undefined> {
    const credentials = await this.vault.read<Credentials>(keyOf(remote))
    if (!credentials?.tokens) return undefined
    return {
      ...this.provider(remote, credentials),
      // Another window may have refreshed them, which can void the earlier ones.
      tokens: async () => this.conceal(Object.assign(credentials, await this.vault.read(keyOf(remote)))).tokens,
    }
  }

  /** Registers anew each time, since a client is tied to the port that it was registered with. */
  async signIn(remote: Remote, browser: Browser): Promise<void> {
    const { auth, computeScopeUnion } = await loadSdk()
    const { clientId, clientSecret, callbackPort } = remote.oauth ?? {}
    const granted = (await this.vault.read<Credentials>(keyOf(remote)))?.tokens?.scope
    const scope = this.challenge.scope && computeScopeUnion(granted, this.challenge.scope)
    const fetchFn: FetchLike = (url, init) => fetch(url, { ...init, signal: browser.signal })
    const options = { ...this.challenge, scope, serverUrl: remote.url, fetchFn }
    await withRedirect(browser, { port: callbackPort }, async ({ url: redirectUrl, state, answer }) => {
      const provider: OAuthClientProvider = {
        ...this.provider(remote, {
          redirectUrl,
          client: clientId ? { client_id: clientId, client_secret: clientSecret } : undefined,
        }),
        state: () => state,
        async redirectToAuthorization(url): Promise<void> {
          if (!/^https?:$/.test(url.protocol)) throw new Error("The server's sign-in page is not a web address.")
          await browser.open(url)
        },
      }
      await beginSignIn(provider, options, remote)
      const { code, query } = await answer()
      await auth(provider, { ...options, authorizationCode: code, iss: query.get('iss') ?? undefined })
    })
  }

  private provider(remote: Remote, credentials: Credentials): OAuthClientProvider {
    const { redirectUrl } = this.conceal(credentials)
    const change = (changes: Partial<Credentials>): void => void this.conceal(Object.assign(credentials, changes))
    const save = (tokens?: StoredOAuthTokens): Promise<void> => {
      change({ tokens })
      return this.vault.write(keyOf(remote), credentials)
    }
    let verifier = ''
    return {
      redirectUrl,
      clientMetadata: {
        client_name: 'Tiller',
        redirect_uris: [redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      },
      sdkLogger: { warn: (...parts) => this.log(parts.join(' ')) },
      clientInformation: () => credentials.client,
      saveClientInformation: (client) => change({ client }),
      tokens: () => credentials.tokens,
      saveTokens: save,
      discoveryState: () => credentials.discovery,
      saveDiscoveryState: (discovery) => change({ discovery }),
      codeVerifier: () => verifier,
      saveCodeVerifier(value): void {
        verifier = value
      },
      invalidateCredentials: async (what) => (what === 'tokens' ? save(undefined) : undefined),
      redirectToAuthorization(): never {
        throw new SignInNeeded()
      },
    }
  }

  private conceal(credentials: Credentials): Credentials {
    const { tokens, client } = credentials
    this.vault.conceal(tokens?.access_token, tokens?.refresh_token, tokens?.id_token, client?.client_secret)
    return credentials
  }
}

/** Older servers are their own authority, and may name an issuer at another path. No other mismatch is let through. */
async function beginSignIn(provider: OAuthClientProvider, options: AuthOptions, { url }: Remote): Promise<void> {
  const { auth, IssuerMismatchError } = await loadSdk()
  const isOwn = (issuer = ''): boolean => URL.canParse(issuer) && new URL(issuer).origin === url.origin
  try {
    await auth(provider, options)
  } catch (error) {
    if (!(error instanceof IssuerMismatchError && isOwn(error.expected))) throw error
    const saveAuthorizationServerUrl = (issuer: string): void => {
      if (!isOwn(issuer)) throw error
    }
    await auth({ ...provider, saveAuthorizationServerUrl }, { ...options, skipIssuerMetadataValidation: true })
  }
}

const keyOf = ({ url }: Remote): string => `oauth:${url.href}`
