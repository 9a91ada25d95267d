/** Where a URL leads, and whether that is the public web. */
import type { LookupAddress } from 'node:dns'
import { lookup } from 'node:dns/promises'
import { isIP } from 'node:net'
import { proxyFor } from '../../core/http/proxy'
import { oneLine } from '../../core/text'
import type { WebHost } from '../../protocol/entries'

const LONGEST_URL = 4000
/** It lies in a public range, but in an Azure machine it leads to the platform's own services. */
const AZURE_PLATFORM = '168.63.129.16'

interface Destination {
  reach: WebHost['reach']
  /** The only ones that may be connected to. */
  addresses: LookupAddress[]
}

/** Parsing also brings an address such as `0x7f.1` to its usual spelling. */
export function parseUrl(text: string, base?: URL): URL {
  if (text.length > LONGEST_URL) throw new Error(`An address has at most ${LONGEST_URL} characters.`)
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(`"${oneLine(text, 200)}" is not an http:// or https:// address.`)
  if (url.username || url.password) throw new Error('The address holds a user name or password, which are never sent.')
  url.hash = ''
  // A final dot names the same host, and must not slip past a rule.
  url.hostname = url.hostname.replace(/\.+$/, '')
  return url
}

export async function isPublic(address: string): Promise<boolean> {
  const { default: ipaddr } = await import('ipaddr.js')
  const ip = ipaddr.process(address)
  if (ip.kind() === 'ipv4') return ip.range() === 'unicast' && ip.toString() !== AZURE_PLATFORM
  // On a network with only IPv6, this is how every IPv4 site is reached.
  if (ip.match(ipaddr.parseCIDR('64:ff9b::/96'))) return isPublic(ip.toByteArray().slice(12).join('.'))
  return ip.range() === 'unicast' && ip.match(ipaddr.parseCIDR('2000::/3'))
}

const bareName = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '')

/** As far as the URL itself tells. A name is not looked up yet, since that alone can carry data away. */
export async function apparentReach(url: URL): Promise<WebHost['reach']> {
  const name = bareName(url)
  const isPrivate = isIP(name) ? !(await isPublic(name)) : /(^|\.)localhost$/.test(name)
  return isPrivate ? 'private' : 'public'
}

export async function locate(url: URL): Promise<Destination> {
  const name = bareName(url)
  const isProxied = proxyFor(url.href) !== undefined
  const addresses = await lookup(name, { all: true }).catch(() => [])
  if (addresses.length === 0 && !isProxied) throw new Error(`The host ${name} was not found.`)
  const verdicts = await Promise.all(addresses.map(({ address }) => isPublic(address)))
  if (verdicts.includes(false) || (await apparentReach(url)) === 'private') return { reach: 'private', addresses }
  // A proxy looks the name up again, and may be told otherwise. Only a certificate shows that it reached the same site.
  const isSure = !isProxied || isIP(name) || (addresses.length > 0 && url.protocol === 'https:')
  return { reach: isSure ? 'public' : 'unknown', addresses }
}
