import type * as vscode from 'vscode'
import { type Actions, chatActions } from './actions'
import { assistActions } from './assist'
import { drawAttention } from './attention'
import { Chats } from './chats'
import { Configuration } from './configuration'
import { showError } from './errors'
import { mcpActions, watchServers } from './mcp'
import { Outputs } from './mcp/outputs'
import { type ServerTree, serverTree } from './mcp/tree'
import { memoryActions, runRoutines } from './memory'
import { showNewProposals } from './modes/documents'
import { announceConfigChanges } from './project-settings'
import { ORIGINAL, reviewActions } from './review'
import { markHunks } from './review/hunks'
import { PendingChanges } from './review/pending'
import { Snapshots } from './review/snapshots'
import { Sidebar } from './sidebar'
import { skillActions } from './skills'

export interface App {
  sidebar: Sidebar
  servers: ServerTree
  actions: Actions
  stop(): Promise<void>
}

/** Puts the extension together, the first time that the user reaches for it. */
export async function startApp(context: vscode.ExtensionContext): Promise<App> {
  const configuration = new Configuration(context.secrets)
  const chats = new Chats(context, configuration)
  const pending = new PendingChanges(chats)
  const snapshots = new Snapshots()
  const outputs = new Outputs(chats.hub)
  const sidebar = new Sidebar(context.extensionUri, configuration, chats, pending, () => actions)
  const actions: Actions = {
    ...chatActions(configuration, chats, sidebar),
    ...reviewActions(pending, { chats, snapshots, compose: (prompt) => sidebar.compose(prompt) }),
    ...assistActions(context, { configuration, chats, sidebar, snapshots }),
    ...skillActions(configuration, chats, sidebar),
    ...memoryActions(sidebar),
    ...mcpActions(chats.hub, configuration, outputs),
  }
  context.subscriptions.push(
    ...[configuration, pending, snapshots, outputs, sidebar],
    announceConfigChanges(configuration),
    drawAttention(chats, sidebar),
    showNewProposals(chats),
    watchServers(chats.hub, configuration, actions),
    runRoutines(configuration, chats),
    markHunks(pending),
    pending.onDidChange(() => context.workspaceState.update('hasChangesToReview', pending.files.size > 0)),
    pending.onDidChange(() => snapshots.refresh(ORIGINAL)),
  )

  await configuration.reload()
  try {
    if (configuration.config) chats.restore()
  } catch (error) {
    showError(error)
  }
  return { sidebar, servers: serverTree(chats.hub), actions, stop: () => chats.dispose() }
}
