/** What the user can do with an orchestrator's children. */
import * as vscode from 'vscode'
import type { SessionStore } from '../node/session-store'
import { EMPTY_CHAT } from '../protocol/chat'
import { isSettled } from '../protocol/entries'
import { reduce } from '../protocol/reduce'
import type { ChildAction } from '../protocol/sidebar'
import type { ChatView } from './chat-view'
import type { Chats } from './chats'
import { asPlainText } from './errors'
import type { Snapshots } from './review/snapshots'
import type { Views } from './views'

export type BoardActions = Record<ChildAction, (id: string) => Promise<void>>

interface Parts {
  chats: Chats
  views: Views
  snapshots: Snapshots
}

export function boardActions(view: ChatView, { chats, views, snapshots }: Parts): BoardActions {
  const titleOf = (id: string): string => view.active().childRow(id)?.title ?? id

  return {
    openChild: (id) => views.openTab(chats.openChild(view.active(), id)),
    cancelChild: async (id) => void (await view.active().session.children.cancel(id)),
    resumeChild: async (id) => void (await view.active().session.children.resume(id)),
    mergeChild: (id) => view.submit({ text: `/session merge ${id}` }),

    async discardChild(id): Promise<void> {
      const detail = `"${titleOf(id)}" will be stopped, and its worktree and branch removed, with the work that is not merged.`
      if (await vscode.window.showWarningMessage('Discard this work?', { modal: true, detail }, 'Discard'))
        await view.submit({ text: `/session discard ${id}` })
    },

    async diffChild(id): Promise<void> {
      const title = titleOf(id)
      const sides = (await view.active().session.children.changes(id)).map(({ location: { path }, kind, original }) => {
        const file = vscode.Uri.file(path)
        const before = kind === 'added' ? undefined : snapshots.set(path, `before-${id}`, original)
        return [file, before, kind === 'deleted' ? undefined : file]
      })
      if (sides.length > 0) await vscode.commands.executeCommand('vscode.changes', `Changes: ${title}`, sides)
      else void vscode.window.showInformationMessage(asPlainText(`"${title}" has no changes.`))
    },
  }
}

/** The branches of a chat's children whose work has been neither merged nor discarded. */
export function unmergedBranches(store: SessionStore, id: string): string[] {
  try {
    const { children } = reduce(EMPTY_CHAT, store.open(id).read())
    return children.flatMap((child) => (!isSettled(child) && child.branch) || [])
  } catch {
    // A chat that cannot be read can still be deleted.
    return []
  }
}
