/** A model is named `provider/model`, yet some servers have slashes in their own names. docs/models.md has the rules. */
import { presetNamed } from './presets'
import { EDITOR, type Provider } from './providers'

export interface Located {
  provider: Provider
  /** As the provider knows it. */
  id: string
}

export interface Scope {
  all: Provider[]
  /** Takes the names that have no provider. */
  home: Provider
  /** The settings name `home` as the endpoint. */
  isNamed: boolean
  isSetUp(provider: Provider): boolean
}

export function locate(name: string, scope: Scope): Located {
  const [, prefix, slashes, rest = ''] = /^([^/]+)(\/\/?)(.+)$/s.exec(name) ?? []
  const provider = scope.all.find(({ id }) => id === prefix)
  if (provider && slashes === '//') return { provider, id: rest }
  if (!provider || mayBeOwnName(provider, scope)) return { provider: scope.home, id: name }
  // A reseller's own models, such as `openrouter/auto`, have its id as their maker.
  return { provider, id: provider.preset?.reseller && !rest.includes('/') ? name : rest }
}

/** `openai/gpt-oss-20b` at a local server or a gateway must not go to OpenAI just because a key is lying about. */
function mayBeOwnName(prefix: Provider, { home, isNamed, isSetUp }: Scope): boolean {
  const { maker, reseller } = presetNamed(prefix.id) ?? {}
  if (prefix === home || home === EDITOR || home.preset?.maker) return false
  if (reseller) return isNamed && !home.preset
  return maker === true && (isNamed || (home.preset?.reseller === true && !isSetUp(prefix)))
}

/** The name that leads back to a model, whatever provider is in use. */
export function fullName({ provider, id }: Located, scopes: Scope[]): string {
  const name = `${provider.id}/${id}`
  const leadsBack = scopes.map((scope) => locate(name, scope)).every((to) => to.provider === provider && to.id === id)
  return leadsBack ? name : `${provider.id}//${id}`
}

/** Before a name, it keeps the model at the provider in use, whatever slashes the name has. */
export const SAME_PROVIDER = './'
