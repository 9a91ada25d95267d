/** Proving the user to a provider, by key or by sign-in. */
import * as vscode from 'vscode'
import type { Credential } from '../../core/credential'
import { ModelError } from '../../core/model'
import { messageOf } from '../../core/text'
import { verifyKey } from '../../models/discovery'
import type { Provider } from '../../models/providers'
import type { Configuration } from '../configuration'
import { signInTo } from '../sign-in'

/** Says whether the provider can now be used. */
export async function authorize({ accounts, models }: Configuration, provider: Provider): Promise<boolean> {
  const { name, baseUrl, preset } = provider
  const ways = accounts.waysFor(baseUrl)
  const known = models.credentialFor(provider)
  if (ways.length > 0) {
    const isSignedIn =
      (await accounts.list([baseUrl])).some((each) => each.baseUrl === baseUrl) && known?.kind !== 'key'
    const items = [
      ...(isSignedIn ? [{ label: 'Stay signed in', way: 'stay' as const }] : []),
      ...(accounts.issuerFor(baseUrl) ? [] : [{ label: 'Use an API key', way: 'key' as const }]),
      ...ways.map((way) => ({ label: way.name, way })),
    ]
    const { way } = (await vscode.window.showQuickPick(items, { title: `Connect to ${name}` })) ?? {}
    if (way === undefined || way === 'stay') return way === 'stay'
    if (way !== 'key') return signInTo(accounts, baseUrl, way)
  } else if (!preset?.keyVariable && !(await wantsKey(provider))) return true

  const key = await askForKey(provider, known?.kind === 'key' ? known : undefined)
  if (key) await accounts.storeKey(baseUrl, key)
  return key !== undefined
}

function wantsKey({ baseUrl, api }: Provider): Thenable<boolean> {
  const options = { location: vscode.ProgressLocation.Notification, title: `Contacting ${new URL(baseUrl).host}…` }
  return vscode.window.withProgress(options, () =>
    verifyKey({ baseUrl, api }).then(
      () => false,
      (error: unknown) => error instanceof ModelError && error.kind === 'auth',
    ),
  )
}

/** Stays open until the endpoint accepts a key, or the user gives up. It is empty if the `known` one is kept. */
function askForKey({ name, baseUrl, api, preset }: Provider, known?: Credential): Promise<string | undefined> {
  const keyUrl = preset?.keyUrl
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
      const apiKey = input.value.trim()
      if (!(apiKey || known) || input.busy) return
      input.busy = true
      try {
        await verifyKey({ baseUrl, api, ...(apiKey ? { apiKey } : { credential: known }) })
        resolve(apiKey)
        input.hide()
      } catch (error) {
        Object.assign(input, { busy: false, validationMessage: messageOf(error) })
      }
    })
    input.show()
  })
}
