import * as vscode from 'vscode'
import type { Chats } from './chats'
import { reportingErrors, withoutIcons } from './errors'

type Item = vscode.QuickPickItem & { id: string; title: string }

const RENAME = { iconPath: new vscode.ThemeIcon('edit'), tooltip: 'Rename' }
const DELETE = { iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Delete' }

/** This workspace's chats, to search, reopen, rename and delete. `reveal` shows the sidebar. */
export function showHistory(chats: Chats, reveal: () => void): void {
  const items = chats.store.list().map(({ id, title, updatedAt }): Item => {
    const state = chats.find(id)?.session.busy ? 'working' : id === chats.current?.session.id && 'open'
    const description = [ago(updatedAt), state].filter(Boolean).join(' · ')
    return { id, title, label: withoutIcons(title), description, buttons: [RENAME, DELETE] }
  })
  const picker = Object.assign(vscode.window.createQuickPick<Item>(), {
    title: 'Chat History',
    placeholder: items.length > 0 ? 'Search chats by title' : 'There are no chats in this workspace yet',
    items,
  })
  picker.onDidHide(() => picker.dispose())
  picker.onDidAccept(
    reportingErrors(() => {
      const [item] = picker.selectedItems
      if (!item) return
      picker.hide()
      chats.resume(item.id)
      reveal()
    }),
  )
  picker.onDidTriggerItemButton(
    reportingErrors(async ({ item, button }) => {
      picker.hide()
      await (button === RENAME ? rename(chats, item) : remove(chats, item))
      showHistory(chats, reveal)
    }),
  )
  picker.show()
}

async function rename(chats: Chats, { id, title }: Item): Promise<void> {
  const name = await vscode.window.showInputBox({ title: 'Rename Chat', value: title })
  if (name?.trim()) chats.rename(id, name)
}

async function remove(chats: Chats, { id, title }: Item): Promise<void> {
  const detail = `"${title}" will be gone for good. Your files stay as they are.`
  if (await vscode.window.showWarningMessage('Delete this chat?', { modal: true, detail }, 'Delete'))
    await chats.delete(id)
}

const relativeTime = new Intl.RelativeTimeFormat('en', { numeric: 'auto' })

function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return relativeTime.format(-minutes, 'minute')
  return minutes < 1440
    ? relativeTime.format(-Math.floor(minutes / 60), 'hour')
    : relativeTime.format(-Math.floor(minutes / 1440), 'day')
}
