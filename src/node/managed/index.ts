/** Reads the machine's policy. Whatever is wrong with it stops Tiller, since going on would mean going without. */
import { statSync } from 'node:fs'
import * as z from 'zod/mini'
import type { Managed } from '../../core/managed'
import { rulesOf, Settings } from '../../core/settings'
import { hasCode, messageOf } from '../../core/text'
import { ConfigError, parseJsonc, parseLoosely, readJsonc } from '../settings-file'

/** No variable has a part in these, and only an administrator can write there. */
export const SYSTEM_POLICY =
  process.platform === 'win32'
    ? 'C:\\Program Files\\Tiller\\policy.jsonc'
    : process.platform === 'darwin'
      ? '/Library/Application Support/Tiller/policy.jsonc'
      : '/etc/tiller/policy.jsonc'

const patterns = z.optional(z.array(z.string()))

const Policy = z.object({
  version: z.literal(1, 'expected 1; a later one needs a newer Tiller'),
  owner: z.optional(z.string()),
  url: z.optional(z.url({ protocol: /^https?$/ })),
  publicKey: z.optional(z.string()),
  expires: z.optional(z.iso.date('expected a date as YYYY-MM-DD')),
  settings: z.optional(Settings),
  allow: z.optional(
    z.object({ endpoints: patterns, models: patterns, mcpServers: patterns, skills: patterns, harnesses: patterns }),
  ),
})
type Policy = z.infer<typeof Policy>

/** The user cannot put it right, so a front end should not offer to open it. */
export class PolicyError extends ConfigError {
  constructor(source: string, cause: unknown) {
    const problem = messageOf(cause).replace(`${source}: `, '')
    super(source, `${problem} Tiller does not run without its policy, so ask your administrator.`)
  }
}

/** `trial` is a file to obey where the system has none. It can therefore add limits, but never lift one. */
export async function loadManaged(home: string, system: string, trial?: string): Promise<Managed | undefined> {
  const path = exists(system) ? system : trial
  if (!path) return undefined
  try {
    if (!exists(path)) throw new Error('there is no such file.')
    const local = check(path, await readJsonc(path))
    const { url, publicKey } = local
    if (!url) return combine(local)
    const { fetchPolicy } = await import('./remote')
    return combine(local, check(url, parseJsonc(url, await fetchPolicy({ url, publicKey, home }))))
  } catch (error) {
    throw new PolicyError(path, error)
  }
}

/** A folder that may not be read could hold a policy. */
function exists(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false }) !== undefined
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return false
    throw new PolicyError(path, error)
  }
}

/** A misspelt name would be a limit that does not hold. */
function check(source: string, value: unknown): Policy {
  const unknown: string[] = []
  const policy = parseLoosely(source, Policy, value, unknown)
  // In the user's settings these mean "not set", but here the author may have meant "none".
  const [empty] = Object.entries(Object(Object(value).allow)).find(([, list]) => (list ?? '') === '') ?? []
  if (empty) throw new ConfigError(source, `allow.${empty}: expected a list.`)
  if (unknown.length > 0) throw new ConfigError(source, `"${unknown[0]}" is not known to this version of Tiller.`)
  if (policy.expires && policy.expires < new Date().toISOString().slice(0, 10))
    throw new ConfigError(source, `it expired on ${policy.expires}.`)
  return policy
}

/** The file on the machine outranks what it points to. Rules, servers, providers and sign-ins add up. */
function combine(local: Policy, remote: Partial<Policy> = {}): Managed {
  const [below = {}, above = {}] = [remote.settings, local.settings]
  const settings = { ...below, ...above }
  for (const name of ['signIn', 'providers'] as const)
    if (settings[name]) Object.assign(settings, { [name]: { ...below[name], ...above[name] } })
  if (settings.mcp)
    settings.mcp = { ...below.mcp, ...above.mcp, servers: { ...below.mcp?.servers, ...above.mcp?.servers } }

  const allow = { ...remote.allow, ...local.allow }
  const { baseUrl, provider, model } = settings
  const forced = baseUrl ?? provider
  if (forced) allow.endpoints = [forced, ...(allow.endpoints ?? [])]
  if (model) allow.models = [model, model.replace(/^[^/]+\/+/, ''), ...(allow.models ?? [])]
  // A harness talks to a provider of its own, and so would be a way round any limit on those.
  if (allow.endpoints ?? allow.models) allow.harnesses ??= []
  const owner = local.owner ?? remote.owner ?? 'Your administrator'
  const rules = [below, above].flatMap(rulesOf).map((rule) => ({ ...rule, fixedBy: owner }))
  return { owner, settings, rules, allow }
}
