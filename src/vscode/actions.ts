/** What the user can do from the palette, the view's title bar, a button in the chat or a slash command. */
import * as vscode from 'vscode'
import type { SidebarAction } from '../protocol/sidebar'
import type { AssistActions } from './assist'
import type { ToChatActions } from './assist/to-chat'
import type { BoardActions } from './board'
import type { ChatView } from './chat-view'
import type { Chats } from './chats'
import type { Configuration } from './configuration'
import { connect, connectTo, pickEffort, pickModel } from './connect'
import { showHistory } from './history'
import type { McpActions } from './mcp'
import type { MemoryActions } from './memory'
import { pickMode } from './modes/pick-mode'
import { openApprovals, openConfig, openSettings, reviewProjectSettings } from './project-settings'
import type { ReviewActions } from './review'
import type { ShareActions } from './share'
import type { SignInActions } from './sign-in'
import type { SkillActions } from './skills'
import type { Views } from './views'
import type { WorkflowActions } from './workflows'

type Action = () => void | Promise<void>

type ChatActions = Record<Exclude<SidebarAction, keyof ReviewActions | keyof MemoryActions>, Action> &
  Record<
    | 'focus'
    | 'getStarted'
    | 'pickEffort'
    | 'stop'
    | 'pickMode'
    | 'reviewProjectSettings'
    | 'openApprovals'
    | 'openInEditor'
    | 'newChatInEditor',
    Action
  > & {
    useServer(baseUrl: string): Promise<void>
  }

export type Actions = ChatActions &
  ReviewActions &
  AssistActions &
  SkillActions &
  McpActions &
  MemoryActions &
  ToChatActions &
  BoardActions &
  WorkflowActions &
  SignInActions &
  ShareActions

interface Parts {
  configuration: Configuration
  chats: Chats
  views: Views
}

export function chatActions(view: ChatView, { configuration, chats, views }: Parts): ChatActions {
  const focus = (): Promise<void> => view.compose()

  async function afterChoosing(choosing: Promise<boolean>): Promise<void> {
    if (!(await choosing)) return
    view.leaveDemo()
    await focus()
  }

  return {
    focus,
    newChat(): Promise<void> {
      view.show(undefined)
      return focus()
    },
    newChatInEditor: () => views.openTab(),
    async openInEditor(): Promise<void> {
      const opening = views.openTab(view.chat)
      view.show(undefined)
      await opening
    },
    demo: () => chats.startDemo((chat) => view.show(chat)).then(focus),
    stop: () => view.chat?.session.send({ type: 'cancel' }),
    history: () => showHistory(chats, views, view),
    connect: () => afterChoosing(connect(configuration)),
    pickModel: () => afterChoosing(pickModel(configuration)),
    async switchModel(): Promise<void> {
      const paused = view.active()
      if (await pickModel(configuration)) paused.send({ type: 'retry' })
    },
    pickEffort: () => pickEffort(configuration),
    pickMode: () => pickMode(view),
    useServer: (baseUrl) => afterChoosing(connectTo(configuration, baseUrl)),
    settings: openSettings,
    openConfig: () => openConfig(configuration),
    reviewProjectSettings: () => reviewProjectSettings(configuration),
    openApprovals: () => openApprovals(configuration),
    getStarted: async () =>
      vscode.commands.executeCommand('workbench.action.openWalkthrough', 'tiller.tiller#getStarted'),
    manageTrust: async () => vscode.commands.executeCommand('workbench.trust.manage'),
    openFolder: async () => vscode.commands.executeCommand('vscode.openFolder'),
  }
}
