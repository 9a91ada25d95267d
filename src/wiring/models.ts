/** The one place that turns settings, variables, keys and sign-ins into models, for every front end. */
import type { Credential } from '../core/credential'
import { whoLocked } from '../core/managed'
import { type Model, ModelError } from '../core/model'
import { DEFAULT_TIMEOUT_MS } from '../core/settings'
import { messageOf } from '../core/text'
import type { Accounts } from '../features/accounts'
import { type ListedModel, listModels } from '../models/discovery'
import { type Env, keyFromEnv } from '../models/endpoint'
import { createModel } from '../models/model'
import { fullName, type Located, locate, SAME_PROVIDER, type Scope } from '../models/names'
import { EDITOR, lacksUrl, type Provider, providersOf, whyForbidden } from '../models/providers'
import type { Config } from '../node/config'

/** By origin, the project's `.env` that names an endpoint. No key from anywhere else goes there. */
export type ProjectEndpoints = Map<string, { path: string; values: Env }>

export interface ModelsHost {
  config(): Pick<Config, 'settings' | 'managed' | 'unmanaged'>
  env: Env
  projectEndpoints?: ProjectEndpoints
  accounts?: Pick<Accounts, 'credentialFor'>
  /** From the command line. The key is for the provider of the model given with it, or else for the main one. */
  given?: { key?: string; model?: string }
  /** The models that VS Code itself offers. */
  editor?: { list(): Promise<ListedModel[]>; model(id: string, contextWindow?: number): Model }
  /** The first wait before a request is tried again. */
  retryDelayMs?: number
}

/** Why a model cannot be used. */
export class Missing extends ModelError {
  constructor(
    readonly what: 'key' | 'model' | 'url' | 'editor' | 'permission',
    message: string,
  ) {
    super(what === 'key' || what === 'url' ? 'auth' : 'unknownModel', message)
  }
}

export interface Listing {
  provider: Provider
  /** `name` is what `get`, `choose` and the `model` setting take. */
  models: (ListedModel & { name: string })[]
  /** Why the provider gave no list. */
  problem?: string
}

export async function openModels(host: ModelsHost): Promise<Models> {
  const models = new Models(host)
  await models.refresh()
  return models
}

/** A front end whose chats each have their own choice of model opens one for each. */
export class Models {
  /** Those in use, to keep out of logs. Stored ones are in `Accounts.secrets`. */
  readonly keys = new Set<string>()
  private all: Provider[] = []
  private main: Provider = EDITOR
  private isMainNamed = false
  private credentials = new Map<string, Credential | undefined>()
  /** Where a key that names no provider goes. Fixed at first, so that it does not follow a later choice. */
  private keyUrl?: string
  private choice?: string
  /** Kept, as each learns what its server accepts. */
  private readonly made = new Map<string, Model>()

  constructor(private readonly host: ModelsHost) {}

  /** Call it after the settings, a key or a sign-in have changed. It asks no server. */
  async refresh(): Promise<void> {
    const { env, accounts, given } = this.host
    const { all, main } = providersOf(this.host.config().settings, env)
    const usable = all.filter((each) => each !== EDITOR && !lacksUrl(each) && !this.forbidden(each))
    const stored = await Promise.all(
      usable.map(({ baseUrl }) => (this.fileNaming(baseUrl) ? undefined : accounts?.credentialFor(baseUrl))),
    )

    const hasKey = ({ baseUrl, preset }: Provider, index: number): unknown =>
      preset?.keyVariable && (stored[index] ?? keyFromEnv(baseUrl, this.fileNaming(baseUrl)?.values ?? env, ''))
    const withKey = env.TILLER_API_KEY || given?.key ? undefined : usable.find(hasKey)
    this.all = all
    this.main = main ?? withKey ?? all[0] ?? EDITOR
    this.isMainNamed = main !== undefined
    const owner = given?.model && !main ? locate(given.model, this.scopeAt(this.main)).provider : this.main
    const { unmanaged } = this.host.config()
    this.keyUrl ??= ((unmanaged && providersOf(unmanaged, env).main) ?? owner).baseUrl
    this.credentials = new Map(
      usable.map((each, index) => [`${each.id} ${each.baseUrl}`, this.credentialOf(each, stored[index])]),
    )
  }

  /** Those that the organisation allows, whether or not they are set up. */
  get providers(): Provider[] {
    return this.all.filter((each) => !this.forbidden(each) && (each !== EDITOR || this.host.editor))
  }

  /** The provider of the chosen model. */
  get provider(): Provider {
    return this.chosen.provider
  }

  /** The chosen model's name, as `list` gives it. */
  get name(): string | undefined {
    return this.chosen.id ? this.nameOf(this.chosen) : undefined
  }

  /** The chosen model, or another by name. Throws `Missing`. */
  get(name?: string): Model {
    const located = this.find(name)
    const missing = this.check(located)
    if (missing) throw missing
    return this.make(located)
  }

  /** What stands in the way of `get`. */
  missing(name?: string): Missing | undefined {
    return this.check(this.find(name))
  }

  /** Switches model from the next request on, without storing the choice. Throws if it cannot be used. */
  choose(name: string): void {
    const owner = whoLocked(this.host.config().managed, 'model')
    if (owner) throw new Missing('permission', `${owner} has locked the setting "model".`)
    this.get(name)
    this.choice = this.nameOf(this.find(name))
  }

  nameOf(located: Located): string {
    return fullName(located, [this.scopeAt(this.main), this.scopeAt(this.provider)])
  }

  credentialFor({ id, baseUrl }: Provider): Credential | undefined {
    return this.credentials.get(`${id} ${baseUrl}`)
  }

  /** Why none of the user's own keys goes to this endpoint. */
  whyNoOwnKey(baseUrl: string): string | undefined {
    const file = this.fileNaming(baseUrl)
    return file && `${file.path} names ${new URL(baseUrl).origin}, so only a key from that file goes there.`
  }

  /** Why the organisation rules out a provider, or one of its models. */
  forbidden(provider: Provider, id?: string): string | undefined {
    return whyForbidden(this.host.config().managed, provider, id)
  }

  /** The allowed models of every provider that is set up, with the chosen model's provider first. */
  list(signal?: AbortSignal): Promise<Listing[]> {
    const inUse = [this.provider, ...(this.isMainNamed ? [this.main] : [])]
    const setUp = this.providers.filter((each) => inUse.includes(each) || this.isSetUp(each))
    const ready = setUp.filter((each) => !this.checkProvider(each))
    ready.sort((a, b) => Number(b === inUse[0]) - Number(a === inUse[0]))
    return Promise.all(ready.map((provider) => this.listOf(provider, signal)))
  }

  async listOf(provider: Provider, signal?: AbortSignal): Promise<Listing> {
    const { baseUrl, api, models: own = {} } = provider
    const endpoint = { baseUrl, api, credential: this.credentialFor(provider) }
    let problem = this.checkProvider(provider)?.message
    let listed: ListedModel[] = []
    try {
      if (!problem && !provider.preset?.deployments)
        listed = (await (provider === EDITOR ? this.host.editor?.list() : listModels(endpoint, signal))) ?? []
    } catch (error) {
      signal?.throwIfAborted()
      problem = messageOf(error)
    }
    const unlisted = Object.keys(own).flatMap((id) => (listed.some((model) => model.id === id) ? [] : { id }))
    const models = [...listed, ...unlisted]
      .filter(({ id }) => !this.forbidden(provider, id))
      .map(({ id, contextWindow }: ListedModel) => ({
        id,
        name: this.nameOf({ provider, id }),
        contextWindow: own[id]?.maxContext ?? contextWindow,
      }))
    return { provider, models, problem }
  }

  private get configured(): Located {
    const { model } = this.host.config().settings
    return model ? locate(model, this.scopeAt(this.main)) : { provider: this.main, id: this.main.defaultModel ?? '' }
  }

  private get chosen(): Located {
    const isFree = !whoLocked(this.host.config().managed, 'model')
    return this.choice && isFree ? locate(this.choice, this.scopeAt(this.main)) : this.configured
  }

  private find(name?: string): Located {
    if (name?.startsWith(SAME_PROVIDER)) return { provider: this.provider, id: name.slice(SAME_PROVIDER.length) }
    return name ? locate(name, this.scopeAt(this.provider)) : this.chosen
  }

  private scopeAt(home: Provider): Scope {
    const isNamed = this.isMainNamed && home === this.main
    return { all: this.all, home, isNamed, isSetUp: (provider) => this.isSetUp(provider) }
  }

  private isSetUp(provider: Provider): boolean {
    return provider === EDITOR || provider.isConfigured || this.credentialFor(provider) !== undefined
  }

  private fileNaming(baseUrl: string): ReturnType<ProjectEndpoints['get']> {
    return URL.canParse(baseUrl) ? this.host.projectEndpoints?.get(new URL(baseUrl).origin) : undefined
  }

  private credentialOf({ baseUrl, keyVariable }: Provider, stored?: Credential): Credential | undefined {
    const { env, given } = this.host
    const file = this.fileNaming(baseUrl)
    if (file) return this.asCredential(file.values[keyVariable ?? ''] ?? keyFromEnv(baseUrl, file.values, this.keyUrl))
    const fromFlag = baseUrl === this.keyUrl ? given?.key : undefined
    if (stored && !fromFlag) return stored
    return this.asCredential(fromFlag || (keyVariable ? env[keyVariable] : keyFromEnv(baseUrl, env, this.keyUrl)))
  }

  private asCredential(given?: string): Credential | undefined {
    const key = given?.trim()
    if (!key) return undefined
    this.keys.add(key)
    return { kind: 'key', token: async () => key }
  }

  private check({ provider, id }: Located): Missing | undefined {
    const reason = id && this.forbidden(provider, id)
    if (reason) return new Missing('permission', reason)
    const unnamed = id ? undefined : new Missing('model', `No model of ${provider.name} is chosen.`)
    return this.checkProvider(provider) ?? unnamed
  }

  private checkProvider(provider: Provider): Missing | undefined {
    const { name, preset, keyVariable = preset?.keyVariable } = provider
    const reason = this.forbidden(provider)
    if (reason) return new Missing('permission', reason)
    if (provider === EDITOR && !this.host.editor)
      return new Missing('editor', "VS Code's own models can be used only inside VS Code.")
    if (lacksUrl(provider))
      return new Missing('url', `${name} needs your URL. Set ${preset?.urlVariable}, or its baseUrl.`)
    if (!keyVariable || this.credentialFor(provider)) return undefined
    const advice = this.whyNoOwnKey(provider.baseUrl) ?? `Set ${keyVariable}, or sign in to ${name}.`
    return new Missing('key', `There is no API key. ${advice}`)
  }

  private make({ provider, id }: Located): Model {
    const { editor, retryDelayMs } = this.host
    const { settings } = this.host.config()
    const {
      temperature,
      maxTokens,
      reasoningEffort: effort,
      replayReasoning,
      timeoutMs = DEFAULT_TIMEOUT_MS,
    } = settings
    // The plain settings describe the model that is set beside them, and the window also its neighbours.
    const isNear = provider === this.configured.provider
    const own = provider.models?.[id]
    const contextWindow = own?.maxContext ?? (isNear ? settings.maxContext : undefined)
    const price = own?.price ?? (isNear && id === this.configured.id ? settings.price : undefined)
    const { baseUrl, api, like } = provider
    const kind = this.credentialFor(provider)?.kind
    const options = {
      ...{ baseUrl, api, like, model: id, credential: kind && { kind, token: this.tokenOf(provider) } },
      ...{ temperature, maxTokens, effort, replayReasoning, timeoutMs, retryDelayMs, contextWindow, price },
    }
    const identity = JSON.stringify([provider.id, options])
    const model =
      this.made.get(identity) ??
      (editor && provider === EDITOR ? editor.model(id, contextWindow) : createModel(options))
    this.made.set(identity, model)
    return model
  }

  /** A model outlasts a new key, but must get neither one that was removed nor one for its provider's next URL. */
  private tokenOf(provider: Provider): Credential['token'] {
    return async (signal, rejected) => {
      const credential = this.credentialFor(provider)
      if (!credential) throw new Missing('key', `You are no longer connected to ${provider.name}.`)
      return credential.token(signal, rejected)
    }
  }
}
