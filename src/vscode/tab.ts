/** What sets a chat in an editor tab apart from one in the sidebar. */
import * as vscode from 'vscode'
import { oneLine } from '../core/text'
import type { ChatAddress } from '../protocol/sidebar'
import type { ChatView } from './chat-view'
import type { Chats } from './chats'
import type { OpenChat } from './open-chat'
import { TAB_TYPE } from './view-ids'

const UNTITLED = 'New Chat'
const TITLE_CHARACTERS = 32

export const createTab = (): vscode.WebviewPanel =>
  vscode.window.createWebviewPanel(TAB_TYPE, UNTITLED, vscode.ViewColumn.Active, { enableFindWidget: true })

/** Keeps the tab's title that of its chat. */
export function titleTab(panel: vscode.WebviewPanel, view: ChatView, chats: Chats): vscode.Disposable {
  function update(): void {
    panel.title = view.chat ? titleOf(view.chat) : UNTITLED
  }
  update()
  return vscode.Disposable.from(view.onDidSwitch(update), chats.onEvents(update))
}

function titleOf({ title = UNTITLED, activity }: OpenChat): string {
  return oneLine(title, TITLE_CHARACTERS) + (activity ? ` (${activity})` : '')
}

/** VS Code hands back whatever the page last saved, which another version may have written. */
export function savedAddress(state: unknown): ChatAddress | undefined {
  const { id, child }: Record<string, unknown> = Object(Object(state).address)
  return typeof id === 'string' ? { id, child: typeof child === 'string' ? child : undefined } : undefined
}
