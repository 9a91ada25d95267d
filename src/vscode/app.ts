import type * as vscode from 'vscode'
import { type Actions, createActions } from './actions'
import { drawAttention } from './attention'
import { Chats } from './chats'
import { Configuration } from './configuration'
import { showError } from './errors'
import { announceConfigChanges } from './project-settings'
import { Sidebar } from './sidebar'

export interface App {
  sidebar: Sidebar
  actions: Actions
  stop(): Promise<void>
}

/** Puts the extension together, the first time that the user reaches for it. */
export async function startApp(context: vscode.ExtensionContext): Promise<App> {
  const configuration = new Configuration(context.secrets)
  const chats = new Chats(context, configuration)
  const sidebar = new Sidebar(context.extensionUri, configuration, chats, () => actions)
  const actions: Actions = createActions(configuration, chats, sidebar)
  context.subscriptions.push(
    configuration,
    sidebar,
    announceConfigChanges(configuration),
    drawAttention(chats, sidebar),
  )

  await configuration.reload()
  try {
    if (configuration.config) chats.restore()
  } catch (error) {
    showError(error)
  }
  return { sidebar, actions, stop: () => chats.dispose() }
}
