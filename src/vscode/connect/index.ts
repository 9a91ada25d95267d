/** Choosing a provider, proving the user to it, and picking a model. Each says whether a model was chosen. */
import * as vscode from 'vscode'
import type { Api } from '../../core/settings/models'
import { findLocalServers } from '../../models/discovery'
import { PRESETS, presetFor } from '../../models/presets'
import { EDITOR, lacksUrl, type Provider, providerAt, trimUrl } from '../../models/providers'
import type { LocalServer } from '../../protocol/sidebar'
import type { Configuration } from '../configuration'
import { withoutIcons } from '../errors'
import { authorize } from './credentials'
import { pickEffort } from './effort'
import { chooseModel } from './picker'

export { pickEffort }

const OTHER_ENDPOINTS: (vscode.QuickPickItem & { api: Api })[] = [
  { label: 'Another endpoint…', description: 'Any OpenAI-compatible URL', api: 'chat' },
  { label: 'A Responses endpoint…', description: "A gateway for OpenAI's newer API", api: 'responses' },
  { label: 'A Messages endpoint…', description: 'Any Anthropic-compatible URL', api: 'messages' },
]

export function localServers({ config, models }: Configuration): Promise<LocalServer[]> {
  const urls = config?.settings.localServers ?? PRESETS.flatMap(({ local, baseUrl }) => (local ? baseUrl : []))
  return findLocalServers(urls.filter((url) => !models.forbidden(providerAt('custom', url))))
}

export async function connect(configuration: Configuration): Promise<boolean> {
  await loaded(configuration)
  const canAdd = !configuration.isLocked('providers') && !configuration.isLocked('baseUrl')
  const known = configuration.models.providers.map((provider) => ({
    label: withoutIcons(provider.name),
    description: describe(provider, configuration),
    provider,
  }))
  const choice = await vscode.window.showQuickPick([...known, ...(canAdd ? OTHER_ENDPOINTS : [])], {
    title: 'Connect a Provider',
    placeHolder: 'Choose a provider',
  })
  if (!choice) return false
  if ('provider' in choice && !lacksUrl(choice.provider)) return setUp(configuration, choice.provider)
  const { api, baseUrl: example = 'https://example.com/v1' }: Partial<Provider> =
    'api' in choice ? choice : choice.provider
  const baseUrl = await askForUrl(example)
  return baseUrl ? connectTo(configuration, baseUrl, api) : false
}

export async function connectTo(configuration: Configuration, url: string, api?: Api): Promise<boolean> {
  await loaded(configuration)
  const baseUrl = trimUrl(url)
  const { providers } = configuration.models
  const known = providers.find((each) => each.baseUrl === baseUrl && (!api || each.api === api))
  if (known) return setUp(configuration, known)
  // Azure's own name is free until it has a URL. Any other server is named after its host.
  const free = providers.find((each) => lacksUrl(each) && each.preset === presetFor(baseUrl))
  const host = new URL(baseUrl).host.replace(/[^\w.]+/g, '-')
  let id = free?.id ?? host
  for (let n = 2; !free && providers.some((each) => each.id === id); n++) id = `${host}-${n}`
  return setUp(configuration, providerAt(id, baseUrl, { baseUrl, api }), { baseUrl, api })
}

export async function pickModel(configuration: Configuration): Promise<boolean> {
  await loaded(configuration)
  return configuration.model ? pickAmong(configuration) : connect(configuration)
}

/** Without the settings, what the organisation allows is unknown. */
async function loaded(configuration: Configuration): Promise<void> {
  await configuration.reload()
  if (configuration.error) throw configuration.error
}

/** `added` is what the settings must say of a provider that is new. */
async function setUp(configuration: Configuration, provider: Provider, added?: object): Promise<boolean> {
  const reason = configuration.models.forbidden(provider)
  if (reason) throw new Error(reason)
  if (added) configuration.assertUnlocked('providers')
  if (provider !== EDITOR && !(await authorize(configuration, provider))) return false
  // A local server has no key to show that it is set up.
  const isUnlisted = provider.preset?.local && !provider.isConfigured && !configuration.isLocked('providers')
  if (added || isUnlisted)
    await configuration.pick({ providers: { ...configuration.config?.settings.providers, [provider.id]: added ?? {} } })
  await configuration.reloadAccounts()
  return configuration.isLocked('model') ? configuration.model !== undefined : pickAmong(configuration, provider.id)
}

async function pickAmong(configuration: Configuration, providerId?: string): Promise<boolean> {
  const choice = await chooseModel(configuration, providerId)
  if (choice?.next === 'connect') return connect(configuration)
  if (choice?.next === 'effort') await pickEffort(configuration)
  if (!choice?.name) return false
  const missing = configuration.models.missing(choice.name)
  if (missing) throw missing
  await configuration.pick({ model: choice.name })
  return true
}

function describe(provider: Provider, { accounts }: Configuration): string {
  if (provider === EDITOR) return 'The models of Copilot and other extensions'
  if (!provider.preset) return withoutIcons(new URL(provider.baseUrl).host)
  if (provider.preset.local) return 'On this machine, no key'
  return accounts.waysFor(provider.baseUrl).length > 0 ? 'Sign-in or API key' : 'API key'
}

function askForUrl(example: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: 'Connect a Provider',
    prompt: 'The base URL, with its /v1.',
    placeHolder: example,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^\s*https?:\/\//i.test(text) && URL.canParse(text.trim()) ? undefined : 'Start with http:// or https://',
  })
}
