/** Choosing a provider, giving its key, and picking a model. */
import * as vscode from 'vscode'
import { ModelError } from '../core/model'
import { messageOf, plural } from '../core/text'
import { findLocalServers, listModels, verifyKey } from '../models/discovery'
import { PRESETS, presetFor } from '../models/presets'
import { providerAt } from '../models/providers'
import type { LocalServer } from '../protocol/sidebar'
import type { Configuration } from './configuration'

export function localServers({ config, models }: Configuration): Promise<LocalServer[]> {
  const urls = config?.settings.localServers ?? PRESETS.flatMap(({ local, baseUrl }) => (local ? baseUrl : []))
  return findLocalServers(urls.filter((url) => !models.forbidden(providerAt('custom', url))))
}

/** Says whether a model was chosen. */
export async function connect(configuration: Configuration): Promise<boolean> {
  const items = [
    ...PRESETS.map(({ name, baseUrl, local }) => ({
      label: name,
      description: local ? 'On this machine, no key' : 'API key',
      baseUrl,
    })),
    { label: 'Another endpoint…', description: 'Any OpenAI-compatible URL', baseUrl: undefined },
  ]
  const choice = await vscode.window.showQuickPick(items, {
    title: 'Connect a Provider',
    placeHolder: 'Choose a provider',
  })
  const baseUrl = choice && (choice.baseUrl ?? (await askForUrl()))
  return baseUrl ? connectTo(configuration, baseUrl) : false
}

export async function connectTo(configuration: Configuration, given: string): Promise<boolean> {
  const baseUrl = given.trim().replace(/\/+$/, '')
  const needsKey = presetFor(baseUrl)?.keyVariable !== undefined || (await wantsKey(baseUrl))
  if (needsKey) {
    const key = await askForKey(baseUrl, await (await configuration.accounts.credentialFor(baseUrl))?.token())
    if (!key) return false
    await configuration.accounts.storeKey(baseUrl, key)
  }
  const model = await chooseModel(configuration, baseUrl)
  if (model === ANOTHER_PROVIDER) return connect(configuration)
  if (model) await configuration.pick({ baseUrl, model, provider: undefined })
  return model !== undefined
}

export async function pickModel(configuration: Configuration): Promise<boolean> {
  const model = configuration.model ? await chooseModel(configuration, configuration.baseUrl) : ANOTHER_PROVIDER
  if (model === ANOTHER_PROVIDER) return connect(configuration)
  if (model) await configuration.pick({ model })
  return model !== undefined
}

function askForUrl(): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: 'Connect a Provider',
    prompt: 'The base URL, with its /v1.',
    placeHolder: 'https://example.com/v1',
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^\s*https?:\/\//i.test(text) && URL.canParse(text.trim()) ? undefined : 'Start with http:// or https://',
  })
}

function wantsKey(baseUrl: string): Thenable<boolean> {
  const options = { location: vscode.ProgressLocation.Notification, title: `Contacting ${new URL(baseUrl).host}…` }
  return vscode.window.withProgress(options, () =>
    verifyKey({ baseUrl }).then(
      () => false,
      (error: unknown) => error instanceof ModelError && error.kind === 'auth',
    ),
  )
}

/** Stays open until the endpoint accepts a key, or the user gives up. */
function askForKey(baseUrl: string, known: string | undefined): Promise<string | undefined> {
  const { name = new URL(baseUrl).host, keyUrl } = presetFor(baseUrl) ?? {}
  const input = Object.assign(vscode.window.createInputBox(), {
    title: `API Key for ${name}`,
    prompt: "It is kept in VS Code's secret storage, and sent only to this provider.",
    placeholder: known ? 'Paste a new key, or press Enter to keep the one you have' : 'Paste your key',
    password: true,
    ignoreFocusOut: true,
    buttons: keyUrl ? [{ iconPath: new vscode.ThemeIcon('link-external'), tooltip: 'Get a Key' }] : [],
  })
  return new Promise((resolve) => {
    input.onDidTriggerButton(() => keyUrl && vscode.env.openExternal(vscode.Uri.parse(keyUrl)))
    input.onDidChangeValue(() => Object.assign(input, { validationMessage: undefined }))
    input.onDidHide(() => resolve(void input.dispose()))
    input.onDidAccept(async () => {
      const apiKey = input.value.trim() || known
      if (!apiKey || input.busy) return
      input.busy = true
      try {
        await verifyKey({ baseUrl, apiKey })
        resolve(apiKey)
        input.hide()
      } catch (error) {
        Object.assign(input, { busy: false, validationMessage: messageOf(error) })
      }
    })
    input.show()
  })
}

const ANOTHER_PROVIDER = Symbol('another provider')
const TYPE_A_NAME = Symbol('type a name')

async function chooseModel(
  configuration: Configuration,
  baseUrl: string,
): Promise<string | typeof ANOTHER_PROVIDER | undefined> {
  type Item = vscode.QuickPickItem & { value?: string | typeof ANOTHER_PROVIDER | typeof TYPE_A_NAME }
  const preset = presetFor(baseUrl)
  const preferred = (baseUrl === configuration.baseUrl && configuration.model?.name) || preset?.defaultModel

  async function items(): Promise<Item[]> {
    const byName: Item = { label: '$(edit) Enter a model name…', value: TYPE_A_NAME, alwaysShow: true }
    const another: Item = { label: '$(plug) Connect another provider…', value: ANOTHER_PROVIDER, alwaysShow: true }
    try {
      const models = await listModels({ baseUrl, credential: await configuration.accounts.credentialFor(baseUrl) })
      if (models.length === 0)
        return [{ ...byName, detail: 'The server lists no models. Download or load one first.' }, another]
      const listed = models
        .sort((a, b) => Number(b.id === preferred) - Number(a.id === preferred) || a.id.localeCompare(b.id))
        .map(({ id, contextWindow }) => ({
          label: id,
          value: id,
          description: contextWindow ? plural(contextWindow, 'token') : '',
        }))
      return [...listed, { label: '', kind: vscode.QuickPickItemKind.Separator }, byName, another]
    } catch (error) {
      return [{ ...another, detail: messageOf(error) }, byName]
    }
  }

  const title = `Models of ${preset?.name ?? new URL(baseUrl).host}`
  const choice = await vscode.window.showQuickPick(items(), {
    title,
    placeHolder: 'Pick a model',
    ignoreFocusOut: true,
  })
  if (choice?.value !== TYPE_A_NAME) return choice?.value
  return (
    (await vscode.window.showInputBox({ title, prompt: 'The name of the model.', ignoreFocusOut: true }))?.trim() ||
    undefined
  )
}

export async function pickEffort(_configuration: Configuration): Promise<void> {}
