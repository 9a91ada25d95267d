import type * as vscode from 'vscode'
import { launchWith } from '../node/launch'
import { throughLauncher } from '../node/launch/through-launcher'
import { preload } from '../wiring'
import { type Actions, chatActions } from './actions'
import { assistActions } from './assist'
import { toChatActions } from './assist/to-chat'
import { drawAttention } from './attention'
import { boardActions } from './board'
import type { ChatView } from './chat-view'
import { Chats } from './chats'
import { Configuration } from './configuration'
import { reportingErrors } from './errors'
import { mcpActions, watchServers } from './mcp'
import { Outputs } from './mcp/outputs'
import { type ServerTree, serverTree } from './mcp/tree'
import { memoryActions, runRoutines } from './memory'
import { showNewProposals } from './modes/documents'
import { announceConfigChanges } from './project-settings'
import { ORIGINAL, reviewActions } from './review'
import { markHunks } from './review/hunks'
import { Snapshots } from './review/snapshots'
import { shareActions } from './share'
import { signInActions } from './sign-in'
import { skillActions } from './skills'
import { Views } from './views'
import { workflowActions } from './workflows'

/** These are in the sidebar's title bar, so they mean the sidebar. Other commands follow the view last used. */
const SIDEBAR_COMMANDS: (keyof Actions)[] = ['newChat', 'history', 'openInEditor']

export interface App {
  views: Views
  servers: ServerTree
  runCommand(name: keyof Actions, args: unknown[]): unknown
  stop(): Promise<void>
}

/** Puts the extension together, the first time that the user reaches for it. */
export async function startApp(context: vscode.ExtensionContext): Promise<App> {
  // Linux starts a program by copying its parent, which stalls a process as large as the extension host.
  if (process.platform === 'linux') launchWith(throughLauncher(context.asAbsolutePath('dist/launcher.js')))
  const configuration = new Configuration(context.secrets)
  const chats = new Chats(context, configuration)
  const snapshots = new Snapshots()
  const outputs = new Outputs(chats.hub)
  const views = new Views(context, { configuration, chats, actionsOf })
  const parts = { configuration, chats, views, snapshots }
  const shared = { ...assistActions(context, parts), ...mcpActions(chats.hub, configuration, outputs) }

  function actionsOf(view: ChatView): Actions {
    return {
      ...shared,
      ...chatActions(view, parts),
      ...boardActions(view, parts),
      ...reviewActions({ view, chats, snapshots }),
      ...toChatActions(configuration, view),
      ...skillActions(configuration, view),
      ...memoryActions(view),
      ...signInActions(configuration),
      ...shareActions(configuration, view),
      ...workflowActions(context, configuration, view),
    }
  }

  function runCommand(name: keyof Actions, args: unknown[]): unknown {
    const view = SIDEBAR_COMMANDS.includes(name) ? views.sidebar : views.current
    return Reflect.apply(actionsOf(view)[name], undefined, args)
  }

  const { pending } = views.sidebar
  context.subscriptions.push(
    ...[configuration, snapshots, outputs, views],
    announceConfigChanges(configuration),
    drawAttention(chats, views),
    showNewProposals(chats, views),
    watchServers(chats.hub, configuration, shared),
    runRoutines(configuration, chats),
    markHunks(views),
    pending.onDidChange(() => context.workspaceState.update('hasChangesToReview', pending.files.size > 0)),
    views.onDidChangeReview(() => snapshots.refresh(ORIGINAL)),
  )

  await configuration.reload()
  await reportingErrors(() => views.restoreSidebar())()
  void preload()
  return { views, servers: serverTree(chats.hub), runCommand, stop: () => chats.dispose() }
}
