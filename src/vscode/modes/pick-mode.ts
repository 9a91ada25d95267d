import * as vscode from 'vscode'
import type { ChatView } from '../chat-view'
import { withoutIcons } from '../errors'

export async function pickMode(view: ChatView): Promise<void> {
  const { session, chat } = view.active()
  const items = (await session.offer()).modes.map(({ name, description, model }) => ({
    name,
    label: withoutIcons(name),
    description: withoutIcons([name === chat.mode && 'current', model].filter(Boolean).join(' · ')),
    detail: withoutIcons(description),
  }))
  const picked = await vscode.window.showQuickPick(items, { placeHolder: 'Pick a mode', matchOnDetail: true })
  if (picked) view.active().send({ type: 'configure', mode: picked.name })
}
