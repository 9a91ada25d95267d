/** The places that a model can come from: the presets, the user's own, and the editor. */
import { forbids, type Managed } from '../core/managed'
import type { Settings } from '../core/settings'
import type { Api, ProviderSettings } from '../core/settings/models'
import type { Env } from './endpoint'
import { PRESETS, type Preset, presetFor, presetNamed, serverName } from './presets'

export interface Provider extends ProviderSettings {
  /** What comes before the slash in a model's full name. */
  id: string
  name: string
  baseUrl: string
  api: Api
  /** The preset whose URL this really is. */
  preset?: Preset
  defaultModel?: string
  /** The preset that it speaks like, which may be one at another URL. */
  like?: Preset
  /** The settings name it. */
  isConfigured: boolean
}

/** The models that VS Code itself offers. Its id stands in for a URL. */
export const EDITOR: Provider = { id: 'vscode', name: 'VS Code', baseUrl: 'vscode', api: 'chat', isConfigured: false }

export const trimUrl = (url: string): string => url.trim().replace(/\/+$/, '')

export function providerAt(id: string, url: string, own?: ProviderSettings, like = presetNamed(id)): Provider {
  const baseUrl = trimUrl(url)
  const preset = presetFor(baseUrl)
  const { api = 'chat', defaultModel } = like ?? preset ?? {}
  const name = presetNamed(id) || id === 'custom' ? serverName(baseUrl) : id
  return {
    ...own,
    id,
    name,
    baseUrl,
    api: own?.api ?? api,
    preset,
    like: like ?? preset,
    defaultModel,
    isConfigured: own !== undefined,
  }
}

/** `main` is the one that `baseUrl` or `provider` names, if either is set. */
export function providersOf(settings: Settings, env: Env): { all: Provider[]; main?: Provider } {
  const { baseUrl, provider, providers = {} } = settings
  const presets = PRESETS.map((preset) => {
    const own = providers[preset.id]
    return providerAt(preset.id, own?.baseUrl ?? urlOf(preset, env), own)
  })
  const custom = Object.entries(providers).flatMap(([id, own]) =>
    own.baseUrl && !presetNamed(id) && id !== EDITOR.id ? providerAt(id, own.baseUrl, own) : [],
  )
  const all = [...presets, ...custom, EDITOR]
  if (!baseUrl) return { all, main: all.find(({ id }) => id === provider) }
  const like = presetNamed(provider)
  const known = all.findLast(
    (each) => each.baseUrl === trimUrl(baseUrl) && (!like || each.api === (like.api ?? 'chat')),
  )
  const main = known ?? providerAt('custom', baseUrl, providers.custom, like)
  return { all: known ? all : [main, ...all.filter(({ id }) => id !== main.id)], main }
}

/** Azure's variable holds only the origin. */
function urlOf({ baseUrl, urlVariable }: Preset, env: Env): string {
  const given = urlVariable && env[urlVariable]
  return given && URL.canParse(given) ? new URL(new URL(baseUrl).pathname, given).href : baseUrl
}

export const lacksUrl = ({ preset, baseUrl }: Provider): boolean => !!preset?.urlVariable && baseUrl === preset.baseUrl

/** Why the organisation rules out the provider, or this model of it. A name that the user can choose counts for nothing. */
export function whyForbidden(managed: Managed | undefined, provider: Provider, model?: string): string | undefined {
  const { id, baseUrl, preset } = provider
  const isFixed = provider === EDITOR || managed?.settings.providers?.[id]?.baseUrl !== undefined
  const ids = [...(preset ? [preset.id] : []), ...(isFixed ? [id] : [])]
  const reason = forbids(managed, 'endpoints', baseUrl, ...ids)
  if (reason || model === undefined) return reason
  return forbids(managed, 'models', model, ...ids.map((each) => `${each}/${model}`))
}
