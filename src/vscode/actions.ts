/** What the user can do from the palette, the view's title bar, a button in the chat or a slash command. */
import * as vscode from 'vscode'
import type { SidebarAction, SlashCommandInfo } from '../protocol/sidebar'
import type { AssistActions } from './assist'
import type { Chats } from './chats'
import type { Configuration } from './configuration'
import { connect, connectTo, pickModel } from './connect'
import { showHistory } from './history'
import { openApprovals, openConfig, openSettings, reviewProjectSettings } from './project-settings'
import type { ReviewActions } from './review'
import type { Sidebar } from './sidebar'

type Action = () => void | Promise<void>

type ChatActions = Record<Exclude<SidebarAction, keyof ReviewActions>, Action> &
  Record<'focus' | 'stop' | 'reviewProjectSettings' | 'openApprovals', Action> & {
    useServer(baseUrl: string): Promise<void>
  }

export type Actions = ChatActions & ReviewActions & AssistActions

export const SLASH_COMMANDS: (SlashCommandInfo & { action: SidebarAction })[] = [
  { name: 'new', description: 'Start a new chat', action: 'newChat' },
  { name: 'sessions', description: 'Search, reopen, rename or delete earlier chats', action: 'history' },
  { name: 'diff', description: "Review Tiller's changes", action: 'diff' },
  { name: 'undo', description: 'Undo the last turn, after a preview', action: 'undoTurn' },
  { name: 'redo', description: 'Bring back what was last undone', action: 'redo' },
  { name: 'model', description: 'Pick a model', action: 'pickModel' },
  { name: 'connect', description: 'Connect a provider', action: 'connect' },
  { name: 'settings', description: "Open Tiller's settings", action: 'settings' },
]

export function chatActions(configuration: Configuration, chats: Chats, sidebar: Sidebar): ChatActions {
  const focus = (): Promise<void> => sidebar.compose()

  async function afterChoosing(choosing: Promise<boolean>): Promise<void> {
    if (!(await choosing)) return
    if (chats.current?.demo) chats.startNew()
    await focus()
  }

  return {
    focus,
    newChat(): Promise<void> {
      chats.startNew()
      return focus()
    },
    demo(): Promise<void> {
      chats.startDemo()
      return focus()
    },
    stop: () => chats.current?.session.send({ type: 'cancel' }),
    history: () => showHistory(chats, focus),
    connect: () => afterChoosing(connect(configuration)),
    pickModel: () => afterChoosing(pickModel(configuration)),
    useServer: (baseUrl) => afterChoosing(connectTo(configuration, baseUrl)),
    settings: openSettings,
    openConfig: () => openConfig(configuration),
    reviewProjectSettings: () => reviewProjectSettings(configuration),
    openApprovals: () => openApprovals(configuration),
    manageTrust: async () => vscode.commands.executeCommand('workbench.trust.manage'),
    openFolder: async () => vscode.commands.executeCommand('vscode.openFolder'),
  }
}
