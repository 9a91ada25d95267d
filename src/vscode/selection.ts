import { basename } from 'node:path'
import * as vscode from 'vscode'
import { locate, shortPath } from '../core/paths'
import { isSecretPath } from '../core/policy/secrets'
import type { Workspace } from '../core/workspace'
import type { Attachment } from '../protocol/entries'

/** What happens to be selected in a secret file is never offered. */
function selectingEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor
  if (!editor || editor.selection.isEmpty || isSecretPath(editor.document.fileName)) return undefined
  return ['file', 'untitled'].includes(editor.document.uri.scheme) ? editor : undefined
}

/** As in ":3-9". A range that ends at the start of a line does not include that line. */
function lineSuffix({ start, end }: vscode.Range): string {
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1
  return last > start.line + 1 ? `:${start.line + 1}-${last}` : `:${last}`
}

export function selectionLabel(): string | undefined {
  const editor = selectingEditor()
  return editor && basename(editor.document.fileName) + lineSuffix(editor.selection)
}

export function selectionAttachments(roots: Workspace['roots']): Attachment[] {
  const editor = selectingEditor()
  return editor ? [rangeAttachment(roots, editor.document, editor.selection)] : []
}

export function rangeAttachment(
  roots: Workspace['roots'],
  document: vscode.TextDocument,
  range: vscode.Range,
): Attachment {
  const { fileName, isUntitled } = document
  return {
    label: (isUntitled ? fileName : shortPath(roots, fileName)) + lineSuffix(range),
    location: isUntitled ? undefined : locate(roots, fileName, range.start.line + 1),
    text: document.getText(range),
  }
}
