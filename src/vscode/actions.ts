/** What the user can do from the palette, the view's title bar, a button in the chat or a slash command. */
import * as vscode from 'vscode'
import type { SidebarAction } from '../protocol/sidebar'
import type { AssistActions } from './assist'
import type { Chats } from './chats'
import type { Configuration } from './configuration'
import { connect, connectTo, pickModel } from './connect'
import { showHistory } from './history'
import type { McpActions } from './mcp'
import type { MemoryActions } from './memory'
import { pickMode } from './modes/pick-mode'
import { openApprovals, openConfig, openSettings, reviewProjectSettings } from './project-settings'
import type { ReviewActions } from './review'
import type { Sidebar } from './sidebar'
import type { SkillActions } from './skills'

type Action = () => void | Promise<void>

type ChatActions = Record<Exclude<SidebarAction, keyof ReviewActions | keyof MemoryActions>, Action> &
  Record<'focus' | 'stop' | 'pickMode' | 'reviewProjectSettings' | 'openApprovals', Action> & {
    useServer(baseUrl: string): Promise<void>
  }

export type Actions = ChatActions & ReviewActions & AssistActions & SkillActions & McpActions & MemoryActions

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
    demo: () => chats.startDemo().then(focus),
    stop: () => chats.current?.session.send({ type: 'cancel' }),
    history: () => showHistory(chats, focus),
    connect: () => afterChoosing(connect(configuration)),
    pickModel: () => afterChoosing(pickModel(configuration)),
    async switchModel(): Promise<void> {
      const paused = chats.active()
      if (await pickModel(configuration)) paused.send({ type: 'retry' })
    },
    pickMode: () => pickMode(chats),
    useServer: (baseUrl) => afterChoosing(connectTo(configuration, baseUrl)),
    settings: openSettings,
    openConfig: () => openConfig(configuration),
    reviewProjectSettings: () => reviewProjectSettings(configuration),
    openApprovals: () => openApprovals(configuration),
    manageTrust: async () => vscode.commands.executeCommand('workbench.trust.manage'),
    openFolder: async () => vscode.commands.executeCommand('vscode.openFolder'),
  }
}
