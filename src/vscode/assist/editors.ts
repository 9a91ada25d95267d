import { basename } from 'node:path'
import * as vscode from 'vscode'
import { asPlainText } from '../errors'
import { EDITABLE_SCHEMES } from './lightbulb'
import { type Proposal, rangeOf } from './proposals'
import type { LineRange } from './text/lines'
import type { Source } from './text/requests'

export const isEditable = ({ document }: vscode.TextEditor): boolean => EDITABLE_SCHEMES.includes(document.uri.scheme)

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted)
    throw new Error('Tiller edits nothing in Restricted Mode. Trust this workspace first.')
}

export function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor
  if (!editor) throw new Error('No editor is open. Open a file first.')
  return editor
}

/** A selection that ends at the start of a line does not include that line. */
export function linesOf({ start, end }: vscode.Range): LineRange {
  return { start: start.line, end: end.character === 0 && end.line > start.line ? end.line : end.line + 1 }
}

export function sourceOf({ uri, languageId }: vscode.TextDocument, lines: string[]): Source {
  return { name: vscode.workspace.asRelativePath(uri), language: languageId, lines }
}

/** Scrolls to a new proposal or, if the user has left its file, offers to. */
export async function reveal(proposal: Proposal | undefined): Promise<void> {
  if (!proposal) return
  const { document } = proposal
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document)
  if (editor) return editor.revealRange(rangeOf(proposal), vscode.TextEditorRevealType.InCenterIfOutsideViewport)
  const message = asPlainText(`Tiller has proposed an edit to ${basename(document.fileName)}.`)
  if (await vscode.window.showInformationMessage(message, 'Show'))
    await vscode.window.showTextDocument(document, { selection: rangeOf(proposal) })
}
