import { randomUUID } from 'node:crypto'
import * as vscode from 'vscode'
import { redactKeys } from '../core/redact'
import type { ChatView } from './chat-view'
import type { Configuration } from './configuration'
import { asPlainText } from './errors'

export type ShareActions = Record<'exportChat' | 'share' | 'unshare', () => Promise<void>>

const SCHEME = 'tiller-export'
const FORMATS = [
  { label: 'HTML', description: 'One page that opens anywhere, offline', extension: 'html' },
  { label: 'Markdown', description: 'For an issue or a wiki', extension: 'md' },
]

export function shareActions(configuration: Configuration, view: ChatView): ShareActions {
  async function send(text: string): Promise<void> {
    if (view.active().origin) throw new Error("A child's chat cannot be shared by itself. You can export it.")
    await view.compose()
    await view.submit({ text })
  }
  return {
    exportChat: () => exportChat(configuration, view),
    share: () => send('/share'),
    unshare: () => send('/unshare'),
  }
}

async function exportChat({ keys, accounts }: Configuration, view: ChatView): Promise<void> {
  const { session, workspace } = view.active()
  const { redactionsOf, toHtml, toMarkdown, transcriptOf } = await import('../node/transcript')
  const withoutKeys = (text: string): string => redactKeys(text, [...keys, ...accounts.secrets])
  const transcript = transcriptOf(session.history(), process.env, withoutKeys)
  const format = await vscode.window.showQuickPick(FORMATS, { title: 'Export Chat' })
  if (!format) return

  const isPage = format.extension === 'html'
  const document = await (isPage ? toHtml : toMarkdown)(transcript)
  const name = `chat-${session.id}.${format.extension}`
  await (isPage ? previewPage : previewText)(name, document)
  const advice = `${redactionsOf(transcript)}. Redaction can miss a secret, so read the preview before you save it.`
  if (!(await vscode.window.showWarningMessage(advice, 'Save…'))) return

  // In a remote window, only the folder's own address says which machine it is on.
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(workspace.roots[0])
  const filters = { [format.label]: [format.extension] }
  const target = await vscode.window.showSaveDialog({ defaultUri: vscode.Uri.joinPath(folder, name), filters })
  if (!target) return
  await vscode.workspace.fs.writeFile(target, Buffer.from(document))
  void vscode.window.showInformationMessage(asPlainText(`Saved ${vscode.workspace.asRelativePath(target)}.`))
}

function previewPage(name: string, html: string): void {
  const options = { enableScripts: false, enableFindWidget: true, localResourceRoots: [] }
  vscode.window.createWebviewPanel(SCHEME, name, vscode.ViewColumn.Active, options).webview.html = html
}

async function previewText(name: string, text: string): Promise<void> {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: randomUUID() })
  const provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => (query === uri.query ? text : undefined),
  })
  // The editor keeps the text once it has it.
  await Promise.resolve(vscode.window.showTextDocument(uri)).finally(() => provider.dispose())
}
