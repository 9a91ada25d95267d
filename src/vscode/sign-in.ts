import * as vscode from 'vscode'
import type { Accounts, Way } from '../features/accounts'
import { PRESETS } from '../models/presets'
import { throughBrowser } from './browser'
import type { Configuration } from './configuration'
import { asPlainText, withoutIcons } from './errors'

export type SignInActions = Record<'signIn' | 'signOut', () => Promise<void>>

const inform = (text: string): void => void vscode.window.showInformationMessage(asPlainText(text))

/** Says whether the user is now signed in. */
export function signInTo(accounts: Accounts, baseUrl: string, way: Way): Promise<boolean> {
  return throughBrowser(baseUrl, (browser, report) =>
    accounts.signIn(baseUrl, way, {
      ...browser,
      showCode: (code, page) => report(`Enter the code ${code} at ${page.href}`),
      // The code works on any device, so declining to open the page here cancels nothing.
      ...(way.id === 'oidc-device' && {
        open: async (page) => void vscode.env.openExternal(vscode.Uri.parse(page.href)),
      }),
    }),
  )
}

export function signInActions(configuration: Configuration): SignInActions {
  const { accounts } = configuration

  async function signIn(): Promise<void> {
    await configuration.reload()
    // Without the settings, what the policy allows is unknown.
    if (configuration.error) throw configuration.error
    const items = accounts.endpoints
      .filter((baseUrl) => !accounts.whyForbidden(baseUrl))
      .flatMap((baseUrl) =>
        accounts.waysFor(baseUrl).map((way) => ({ label: way.name, description: withoutIcons(baseUrl), baseUrl, way })),
      )
    if (items.length === 0) return inform('None of the endpoints that your organisation allows has a sign-in.')
    const picked = await vscode.window.showQuickPick(items, { title: 'Sign In', matchOnDescription: true })
    if (!picked || !(await signInTo(accounts, picked.baseUrl, picked.way))) return
    await configuration.reload()
    inform(`Signed in to ${picked.baseUrl}.`)
  }

  async function signOut(): Promise<void> {
    const stored = await accounts.list([configuration.baseUrl, ...PRESETS.map(({ baseUrl }) => baseUrl)])
    if (stored.length === 0) return inform('No key or sign-in is stored.')
    const items = stored.map(({ baseUrl, description }) => ({
      label: withoutIcons(baseUrl),
      description: withoutIcons(description),
      baseUrl,
    }))
    const picked = await vscode.window.showQuickPick(items, { title: 'Sign Out' })
    if (!picked) return
    const progress = { location: vscode.ProgressLocation.Notification, title: 'Signing out' }
    inform(await vscode.window.withProgress(progress, () => accounts.signOut(picked.baseUrl)))
    await configuration.reload()
  }

  return { signIn, signOut }
}
