import * as vscode from 'vscode'
import { locate } from '../../core/paths'
import type { Report } from '../../features/undo'
import { asPlainText } from '../errors'
import type { OpenChat } from '../open-chat'

const MAX_NAMED = 3

/** Says what was left as it is, and why. What was undone shows in the chat. */
export async function showLeft({ workspace }: OpenChat, { left }: Report): Promise<void> {
  const [first] = left
  if (!first) return
  const named = left.slice(0, MAX_NAMED).map(({ path, reason }) => `${locate(workspace.roots, path).label}: ${reason}`)
  const more = left.length > named.length ? ` And ${left.length - named.length} more.` : ''
  const message = asPlainText(`Some changes were left as they are. ${named.join(' ')}${more}`)
  if (await vscode.window.showWarningMessage(message, 'Open'))
    await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(first.path))
}
