import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { isLoopback } from '../core/http/loopback'
import { tillerHome } from '../node/config'

export const USAGE = `Usage: tiller share-server [options]    Host the chats that /share publishes

Options:
      --port NUMBER        Default 8790. With 0, any free one
      --host ADDRESS       What to listen on. Default 127.0.0.1, which only this machine reaches
      --url URL            The address that people use. Needed with another host, or behind a proxy
      --data FOLDER        Default ~/.tiller/shares
      --days NUMBER        A share expires this long after its last update. Default 30
      --max-share-mb SIZE  Default 5
      --max-store-mb SIZE  Default 1000
      --open-publishing    Let anyone who can reach the server publish, without signing in
  -h, --help

Single sign-on:
      --issuer URL         Your OpenID Connect provider
      --audience NAME      Publishing needs an access token from the issuer, made for this audience
      --client-id ID       Viewing needs a sign-in. Register URL/auth/callback as the redirect,
                           and put the client's secret, if it has one, in TILLER_SHARE_CLIENT_SECRET
      --domain DOMAIN      Admit only e-mail addresses there. May be given more than once
`

const FLAGS = {
  port: { type: 'string', default: '8790' },
  host: { type: 'string', default: '127.0.0.1' },
  url: { type: 'string' },
  data: { type: 'string' },
  days: { type: 'string', default: '30' },
  'max-share-mb': { type: 'string', default: '5' },
  'max-store-mb': { type: 'string', default: '1000' },
  'open-publishing': { type: 'boolean' },
  issuer: { type: 'string' },
  audience: { type: 'string' },
  'client-id': { type: 'string' },
  domain: { type: 'string', multiple: true },
  help: { type: 'boolean', short: 'h' },
} as const

export interface SsoOptions {
  issuer: string
  audience?: string
  clientId?: string
  clientSecret?: string
  domains: string[]
}

export interface ServerOptions {
  port: number
  host: string
  url?: string
  folder: string
  lifeMs: number
  shareBytes: number
  storeBytes: number
  sso?: SsoOptions
}

type Flags = ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>['values']

export function parseOptions(args: string[], env: NodeJS.ProcessEnv): ServerOptions | 'help' {
  const { values: flags } = parseArgs({ args, options: FLAGS })
  if (flags.help) return 'help'
  const { host } = flags
  if (!/^\d+$/.test(flags.port) || Number(flags.port) > 65_535) throw new Error('--port takes a number up to 65535.')
  const url = flags.url && address('url', flags.url).replace(/\/+$/, '')
  const sso = ssoOf(flags, env)
  const isBoundHere = /^(localhost|127(\.\d+){3}|::1)$/.test(host)
  // Behind a proxy, a server on loopback is public too.
  if ((!isBoundHere || (url && !isLoopback(url))) && !sso?.audience && !flags['open-publishing'])
    throw new Error(
      'Anyone who reaches this server could publish on it. Restrict that with --issuer and --audience, or accept it with --open-publishing.',
    )
  if (!isBoundHere && !url) throw new Error('With that --host, give the address that people use as --url.')
  return {
    ...{ host, url, sso },
    port: Number(flags.port),
    folder: resolve(flags.data ?? join(tillerHome(env), 'shares')),
    lifeMs: amount(flags, 'days', 36_500) * 86_400_000,
    shareBytes: amount(flags, 'max-share-mb', 50) * 1e6,
    storeBytes: amount(flags, 'max-store-mb', 1e7) * 1e6,
  }
}

function ssoOf(flags: Flags, env: NodeJS.ProcessEnv): SsoOptions | undefined {
  const { issuer, audience, 'client-id': clientId, domain = [] } = flags
  // An unset variable in a start-up script must not lift a restriction.
  if ([issuer, audience, clientId, ...domain].includes('')) throw new Error('An option for single sign-on is empty.')
  if (!issuer) {
    if (audience || clientId || domain.length > 0)
      throw new Error('--audience, --client-id and --domain need --issuer.')
    return undefined
  }
  if (!audience && !clientId) throw new Error('--issuer restricts nothing without --audience or --client-id.')
  if (!address('issuer', issuer).startsWith('https:') && !isLoopback(issuer))
    throw new Error('--issuer must start with https://.')
  const domains = domain.map((name) => name.toLowerCase().replace(/^@/, ''))
  return { issuer, audience, clientId, clientSecret: env.TILLER_SHARE_CLIENT_SECRET || undefined, domains }
}

function address(name: string, value: string): string {
  if (!/^https?:\/\/[^?#]+$/i.test(value) || !URL.canParse(value))
    throw new Error(`--${name} takes an address that starts with http:// or https://.`)
  return new URL(value).href
}

function amount(flags: Flags, name: 'days' | 'max-share-mb' | 'max-store-mb', most: number): number {
  const value = Number(flags[name])
  if (!(value > 0 && value <= most)) throw new Error(`--${name} takes a number above 0, up to ${most}.`)
  return value
}
