/** Choosing a provider and a model. Each says whether a model was chosen. */
import { findLocalServers, verifyKey } from '../../models/discovery'
import { PRESETS } from '../../models/presets'
import { lacksUrl, type Provider, providerAt, trimUrl } from '../../models/providers'
import { saveSetting } from '../../node/user-settings'
import type { Listing } from '../../wiring/models'
import { checkKey } from '../input'
import { runDemo } from '../one-turn'
import { isCapable } from '../render/style'
import { heading } from './menus'
import type { Repl } from './repl'

const MOST_LISTED = 30

export async function connect(repl: Repl): Promise<boolean> {
  const { config, models } = repl.local
  const urls = config.settings.localServers ?? PRESETS.flatMap(({ local, baseUrl }) => (local ? baseUrl : []))
  const running = await findLocalServers(urls.filter((url) => !models.forbidden(providerAt('custom', url))))
  const remote = models.providers.filter((each) => !each.preset?.local && !lacksUrl(each))
  const choice = await repl.menus.ask<string>({
    lines: heading('Connect a model'),
    options: [
      ...running.map(({ name, baseUrl }) => ({ label: `${name}, running on this machine`, value: baseUrl })),
      ...remote.map(({ name, baseUrl }) => ({ label: name, value: baseUrl })),
      { word: 'demo', label: 'Watch a scripted demo, which needs no model', value: 'demo' },
    ],
    other: { hint: 'or type the URL of an OpenAI-compatible endpoint, with its /v1', value: trimUrl },
  })
  if (choice !== 'demo') return choice !== undefined && setUp(repl, choice)
  await repl.stepAside(() => runDemo({}))
  return connect(repl)
}

async function setUp(repl: Repl, baseUrl: string): Promise<boolean> {
  const { local } = repl
  const { models } = local
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl))
    throw new Error('A URL starts with http:// or https://. Try /connect again.')
  const known = (): Provider | undefined => models.providers.find((each) => each.baseUrl === baseUrl)
  const provider = known() ?? providerAt(new URL(baseUrl).host.replace(/[^\w.]+/g, '-'), baseUrl, { baseUrl })
  const forbidden = models.forbidden(provider)
  if (forbidden) throw new Error(forbidden)
  if (!models.credentialFor(provider) && !(await authorize(repl, provider))) return false
  // A server with no key has nothing else to show that it is set up.
  if (!known() || (provider.preset?.local && !provider.isConfigured))
    await saveSetting(local.config, ['providers', provider.id], { baseUrl })
  await local.reload()
  if (!(await pickAmong(repl, [await models.listOf(known() ?? provider)], known()))) return false
  await saveSetting(local.config, ['model'], models.name)
  await local.reload()
  return true
}

async function authorize({ local, menus }: Repl, { name, baseUrl, api, preset }: Provider): Promise<boolean> {
  const { accounts } = local
  const isOpen =
    !preset?.keyVariable &&
    (await verifyKey({ baseUrl, api }).then(
      () => true,
      () => false,
    ))
  if (isOpen) return true
  const refusal = local.models.whyNoOwnKey(baseUrl)
  if (refusal) throw new Error(refusal)
  const login = `tiller login ${baseUrl}`
  // A terminal that echoes by itself would show the key.
  if (accounts.issuerFor(baseUrl) || !isCapable) throw new Error(`First run: ${login}`)
  const hints = [
    preset?.keyUrl && `Make one at ${preset.keyUrl}`,
    accounts.waysFor(baseUrl)[0] && `To sign in instead: ${login}`,
  ]
  const key = await menus.ask({
    lines: heading(`Paste your key for ${name}`),
    options: [],
    other: { hint: hints.filter(Boolean).join('\n') || 'It is not shown.', value: (text) => text, isSecret: true },
  })
  if (!key) return false
  checkKey(key)
  await verifyKey({ baseUrl, api, credential: { kind: 'key', token: async () => key } })
  await accounts.storeKey(baseUrl, key)
  return true
}

export async function pickModel(repl: Repl): Promise<boolean> {
  const listings = await repl.local.models.list()
  return listings.length > 0 ? pickAmong(repl, listings) : connect(repl)
}

export function useModel({ local: { models }, transcript }: Repl, name: string): void {
  models.choose(name)
  transcript.aside(`The model is now ${models.name}.`)
}

/** A name that is typed is one of `provider`'s, if that is given. */
async function pickAmong(repl: Repl, listings: Listing[], provider?: Provider): Promise<boolean> {
  const { models } = repl.local
  for (const { provider, problem } of listings)
    if (problem) repl.transcript.aside(`${provider.name}: ${problem}`, 'warning')
  const names = listings.flatMap((listing) => listing.models.map(({ name }) => name))
  const more = names.length > MOST_LISTED ? `. ${names.length - MOST_LISTED} more are not listed` : ''
  const name = await repl.menus.ask({
    lines: heading('Pick a model'),
    options: names
      .slice(0, MOST_LISTED)
      .map((each) => ({ label: each === models.name ? `${each} (in use)` : each, value: each })),
    other: {
      hint: `or type a name${more}`,
      value: (id) => (provider && !names.includes(id) ? models.nameOf({ provider, id }) : id),
    },
  })
  if (name) useModel(repl, name)
  return name !== undefined
}
