import { dirname } from 'node:path'
import * as vscode from 'vscode'
import type { Chats } from '../chats'
import { reportingErrors } from '../errors'
import type { OpenChat } from '../open-chat'
import type { Views } from '../views'

/** Opens a plan or spec as it is written. One that comes back with a reload, a rewind or a reopened chat stays shut. */
export function showNewProposals(chats: Chats, views: Views): vscode.Disposable {
  const known = new Set<string>()

  /** Gives the path of the chat's document, the first time that it is met. */
  function meet(open: OpenChat | undefined): string | undefined {
    const path = open?.chat.work.proposal?.path
    if (!path || known.has(path)) return undefined
    known.add(path)
    return path
  }

  return vscode.Disposable.from(
    views.onDidChange(() => views.chatsShown.map(meet)),
    chats.onEvents(({ chat, events }) => {
      const path = meet(chat)
      if (path && views.showing(chat) && events.some(({ type }) => type === 'work')) void show(path)
    }),
  )
}

/** Over an earlier version, or else beside the user's tab, where it would hide a chat or catch what they type. */
const show = reportingErrors(async (path: string) => {
  const { visibleTextEditors, tabGroups } = vscode.window
  const earlier = visibleTextEditors.find(({ document }) => dirname(document.fileName) === dirname(path))
  const viewColumn =
    earlier?.viewColumn ?? (tabGroups.activeTabGroup.activeTab ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active)
  await vscode.window.showTextDocument(vscode.Uri.file(path), { viewColumn, preserveFocus: true, preview: false })
})
