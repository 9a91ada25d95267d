/** Files that have unsaved changes. */
import { statSync } from 'node:fs'
import * as vscode from 'vscode'
import { diffHunks, splitLines } from '../../core/diff'
import type { Editor } from '../../core/workspace'
import { realPath } from '../../node/real-path'

/** Settings that make a save change the text. */
const SAVE_ACTIONS = [
  'editor.formatOnSave',
  'files.trimTrailingWhitespace',
  'files.insertFinalNewline',
  'files.trimFinalNewlines',
]

const dirtyDocuments = (): vscode.TextDocument[] =>
  vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file')

/** When each file on disk was last written, as of the moment that its buffer became dirty. */
const basedOn = new WeakMap<vscode.TextDocument, number | undefined>()

const writtenAt = ({ uri }: vscode.TextDocument): number | undefined =>
  statSync(uri.fsPath, { throwIfNoEntry: false })?.mtimeMs

export function watchDirtyFiles(): vscode.Disposable {
  const note = (document: vscode.TextDocument): void => {
    if (!document.isDirty) basedOn.delete(document)
    else if (document.uri.scheme === 'file' && !basedOn.has(document)) basedOn.set(document, writtenAt(document))
  }
  for (const document of dirtyDocuments()) note(document)
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => note(document)),
    vscode.workspace.onDidSaveTextDocument((document) => basedOn.delete(document)),
  )
}

export async function unsaved(): Promise<Map<string, string>> {
  return new Map(dirtyDocuments().map((document) => [realPath(document.uri.fsPath), document.getText()]))
}

export async function editBuffer(
  path: string,
  before: string,
  after: string,
): Promise<'saved' | 'unsaved' | 'conflict'> {
  const document = dirtyDocuments().find(({ uri }) => realPath(uri.fsPath) === path)
  if (document?.getText() !== before) return 'conflict'
  if (basedOn.has(document) && basedOn.get(document) !== writtenAt(document)) {
    throw new Error(
      'The file has changed on disk while the user has unsaved changes in it. Ask them to reconcile the two.',
    )
  }
  // VS Code refuses the edit if the user has typed since this version of the document.
  if (!(await vscode.workspace.applyEdit(minimalEdit(document, after)))) return 'conflict'
  return (await saveAsItIs(document)) ? 'saved' : 'unsaved'
}

export const watchUser: Editor['watchUser'] = (onChange) => {
  const { workspace } = vscode
  const changing = (uris: readonly vscode.Uri[]): void => {
    for (const uri of uris) onChange(uri.fsPath, 'changing')
  }
  const listeners = vscode.Disposable.from(
    workspace.onWillSaveTextDocument(({ document }) => changing([document.uri])),
    workspace.onDidSaveTextDocument(({ uri }) => onChange(uri.fsPath, 'saved')),
    workspace.onWillSaveNotebookDocument(({ notebook }) => changing([notebook.uri])),
    workspace.onWillCreateFiles(({ files }) => changing(files)),
    workspace.onWillDeleteFiles(({ files }) => changing(files)),
    workspace.onWillRenameFiles(({ files }) => changing(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]))),
  )
  return () => listeners.dispose()
}

/** Touches only the lines that differ, so that the cursor and the folds stay where they are. */
export function minimalEdit(document: vscode.TextDocument, text: string): vscode.WorkspaceEdit {
  const lines = splitLines(text)
  const edit = new vscode.WorkspaceEdit()
  for (const { oldStart, oldEnd, newStart, newEnd } of diffHunks(splitLines(document.getText()), lines)) {
    const range = document.validateRange(new vscode.Range(oldStart, 0, oldEnd, 0))
    edit.replace(document.uri, range, lines.slice(newStart, newEnd).join(''))
  }
  return edit
}

/** Commands see only what is on disk, so the buffer is saved where that is harmless. */
async function saveAsItIs(document: vscode.TextDocument): Promise<boolean> {
  // The editor opened it in the wrong encoding, and saving would destroy those characters.
  if (document.getText().includes('\ufffd')) return false
  const settings = vscode.workspace.getConfiguration(undefined, document)
  const codeActions = Object.values(settings.get<object>('editor.codeActionsOnSave') ?? {})
  const isAltered =
    SAVE_ACTIONS.some((name) => settings.get(name)) || codeActions.some((when) => when !== false && when !== 'never')
  if (!isAltered) return document.save()
  if (vscode.window.activeTextEditor?.document !== document) return false
  await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting')
  return !document.isDirty
}
