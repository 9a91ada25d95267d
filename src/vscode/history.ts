import { setTimeout } from 'node:timers/promises'
import * as vscode from 'vscode'
import { ShareRecord } from '../features/share'
import type { Hit } from '../node/history'
import type { SessionStore } from '../node/session-store'
import { unmergedBranches } from './board'
import type { ChatView } from './chat-view'
import type { Chats } from './chats'
import { reportingErrors, withoutIcons } from './errors'
import { previewHit } from './history-preview'
import type { Views } from './views'

type Item = vscode.QuickPickItem & { id: string; title: string; hit?: Hit }

const TITLE = 'Chat History'
const UNSHARE = 'Unshare and Delete'
const MOST_HITS = 20
const TYPING_MS = 120
/** A search that takes longer than this is building the index, and says how far it is. */
const QUIET_MS = 500

const PREVIEW = { iconPath: new vscode.ThemeIcon('open-preview'), tooltip: 'Read Around the Match' }
const IN_EDITOR = { iconPath: new vscode.ThemeIcon('go-to-file'), tooltip: 'Open in Editor' }
const RENAME = { iconPath: new vscode.ThemeIcon('edit'), tooltip: 'Rename' }
const DELETE = { iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Delete' }

/** This workspace's chats, to search, reopen, rename and delete. The chosen one opens in `view`. */
export function showHistory(chats: Chats, views: Views, view: ChatView): void {
  const items = chats.store.list().map(({ id, title, updatedAt }): Item => {
    const chat = chats.find(id)
    const state = chat?.isBusy ? 'working' : views.showing(chat) && 'open'
    const description = [ago(updatedAt), state].filter(Boolean).join(' · ')
    return { id, title, label: withoutIcons(title), description, buttons: [IN_EDITOR, RENAME, DELETE] }
  })
  const picker = Object.assign(vscode.window.createQuickPick<Item>(), {
    title: TITLE,
    placeholder: items.length > 0 ? 'Search chats by title or content' : 'There are no chats in this workspace yet',
    items,
  })
  searchAsTyped(picker, chats.store)
  picker.onDidHide(() => picker.dispose())
  picker.onDidAccept(
    reportingErrors(async () => {
      const [item] = picker.selectedItems
      if (!item) return
      picker.hide()
      view.show(chats.resume({ id: item.id }))
      await view.compose()
    }),
  )
  picker.onDidTriggerItemButton(
    reportingErrors(async ({ item, button }) => {
      picker.hide()
      if (button === PREVIEW && item.hit) return previewHit(chats.store, item.hit)
      if (button === IN_EDITOR) return views.openTab(chats.resume({ id: item.id }))
      await (button === RENAME ? rename(chats, item) : remove(chats, item))
      showHistory(chats, views, view)
    }),
  )
  picker.show()
}

/** VS Code filters the chats by title. This keeps those whose content matches in the list too. */
function searchAsTyped(picker: vscode.QuickPick<Item>, store: SessionStore): void {
  const all = picker.items
  let searching: AbortController | undefined

  async function search(query: string, signal: AbortSignal): Promise<Hit[]> {
    if (!query.trim()) return []
    await setTimeout(TYPING_MS, undefined, { signal })
    const { searchHistory } = await import('../node/history')
    const startedAt = Date.now()
    function onProgress(done: number, total: number): void {
      if (Date.now() - startedAt > QUIET_MS) picker.title = `${TITLE}: indexing, ${Math.floor((100 * done) / total)}%`
    }
    return searchHistory(store, query, { limit: MOST_HITS, perChat: 1, signal, onProgress })
  }

  picker.onDidHide(() => searching?.abort())
  picker.onDidChangeValue(
    reportingErrors(async (query) => {
      searching?.abort()
      searching = new AbortController()
      const { signal } = searching
      picker.busy = true
      try {
        const hits = await search(query, signal)
        // New items send the highlight back to the top, so the same ones are not set again.
        const differs = hits.length > 0 || picker.items.some(({ hit }) => hit)
        if (differs && !signal.aborted) picker.items = withHits(all, hits)
      } catch (error) {
        if (!signal.aborted) throw error
      } finally {
        if (!signal.aborted) Object.assign(picker, { busy: false, title: TITLE })
      }
    }),
  )
}

function withHits(all: readonly Item[], hits: Hit[]): Item[] {
  const found = hits.flatMap((hit) => {
    const item = all.find(({ id }) => id === hit.id)
    const detail = withoutIcons(hit.snippet)
    return item ? { ...item, hit, detail, alwaysShow: true, buttons: [PREVIEW, IN_EDITOR, RENAME, DELETE] } : []
  })
  return [...found, ...all.filter(({ id }) => !hits.some((hit) => hit.id === id))]
}

async function rename(chats: Chats, { id, title }: Item): Promise<void> {
  const name = await vscode.window.showInputBox({ title: 'Rename Chat', value: title })
  if (name?.trim()) chats.rename(id, name)
}

async function remove(chats: Chats, { id, title }: Item): Promise<void> {
  const branches = unmergedBranches(chats.store, id)
  const unmerged = branches.length > 0 ? ` Its children's unmerged branches stay too: ${branches.join(', ')}.` : ''
  const detail = `"${title}" will be gone for good. Your files stay as they are.${unmerged}`
  const record = new ShareRecord(chats.store.open(id).folder)
  const shared = record.exists ? ' It is shared. Unless you unshare it now, that copy stays until it expires.' : ''
  const choices = shared ? [UNSHARE, 'Delete Only Here'] : ['Delete']
  const choice = await vscode.window.showWarningMessage(
    'Delete this chat?',
    { modal: true, detail: detail + shared },
    ...choices,
  )
  // If this fails the chat stays, and with it the token that can delete the copy.
  if (choice === UNSHARE) await (await import('../features/share/client')).unshare(record)
  if (choice) await chats.delete(id)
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
