import type { Agent } from 'node:http'
import { getProxyForUrl } from 'proxy-from-env'
import { isLoopback } from './loopback'

const agents = new Map<string, Agent>()

/** The proxy that the environment names for a URL. None could reach a server on this machine. */
export function proxyFor(url: string): string | undefined {
  return (!isLoopback(url) && getProxyForUrl(url)) || undefined
}

/** Undefined leaves the choice to Node, or to VS Code, which applies its own proxy settings. */
export async function agentFor(url: URL): Promise<Agent | undefined> {
  const proxy = proxyFor(url.href)
  if (!proxy) return undefined
  const key = `${url.protocol} ${proxy}`
  if (!agents.has(key)) {
    const ProxyAgent =
      url.protocol === 'https:'
        ? (await import('https-proxy-agent')).HttpsProxyAgent
        : (await import('http-proxy-agent')).HttpProxyAgent
    agents.set(key, new ProxyAgent(proxy, { keepAlive: true }))
  }
  return agents.get(key)
}
