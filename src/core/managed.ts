/** What an organisation has decided for everyone on a machine. docs/company.md describes it. */
import { matchesText } from './policy/rules'
import type { Rule, Settings } from './settings'

export const LIMITED = {
  endpoints: 'endpoint',
  models: 'model',
  mcpServers: 'MCP server',
  skills: 'skill',
  harnesses: 'harness',
} as const

export interface Managed {
  /** Who to name as the one that decided. */
  owner: string
  /** They outrank every other layer. */
  settings: Settings
  rules: Rule[]
  /** Patterns. Where a list is absent, all are allowed. */
  allow: Partial<Record<keyof typeof LIMITED, string[]>>
}

/** Why a thing may not be used, if it may not. One of its names must be allowed. */
export function forbids(
  managed: Managed | undefined,
  kind: keyof typeof LIMITED,
  ...names: string[]
): string | undefined {
  const patterns = managed?.allow[kind]
  if (!patterns || patterns.some((pattern) => names.some((name) => matches(pattern, name)))) return undefined
  return `${managed.owner} does not allow the ${LIMITED[kind]} "${names[0]}".`
}

export function whoLocked(managed: Managed | undefined, name: string): string | undefined {
  return managed && name in managed.settings ? managed.owner : undefined
}

/** A URL is compared by its parts, so that no `*` in a host can reach into a path, nor a prefix into a longer host. */
function matches(pattern: string, name: string): boolean {
  const [, scheme, host = '', path = ''] = /^(https?:)\/\/([^/]+)(.*)$/i.exec(pattern.trim()) ?? []
  if (!scheme) return matchesText(pattern, name)
  const url = URL.canParse(name) ? new URL(name) : undefined
  if (url?.protocol !== scheme.toLowerCase()) return false
  const usual = url.protocol === 'https:' ? ':443' : ':80'
  const isAtHost = [url.host, url.host + (url.port ? '' : usual)].some((each) => matchesText(host.toLowerCase(), each))
  return isAtHost && matchesText(`${path.replace(/\/*\*?$/, '')}/*`, `${url.pathname}/`)
}
