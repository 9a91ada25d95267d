import * as vscode from 'vscode'
import type { Chats } from '../chats'
import { withoutIcons } from '../errors'

export async function pickMode(chats: Chats): Promise<void> {
  const { session, chat } = chats.active()
  const items = (await session.offer()).modes.map(({ name, description, model }) => ({
    name,
    label: withoutIcons(name),
    description: withoutIcons([name === chat.mode && 'current', model].filter(Boolean).join(' · ')),
    detail: withoutIcons(description),
  }))
  const picked = await vscode.window.showQuickPick(items, { placeHolder: 'Pick a mode', matchOnDetail: true })
  if (picked) chats.active().send({ type: 'configure', mode: picked.name })
}
