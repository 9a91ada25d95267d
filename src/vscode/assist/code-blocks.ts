/** Apply and Insert, on a code block in the chat. */
import { existsSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import * as vscode from 'vscode'
import { isInside, slashed } from '../../core/paths'
import type { Configuration } from '../configuration'
import { openFolders } from '../workspace'
import { ask, ensureModel, maySend } from './asking'
import { isEditable, linesOf, requireTrust, reveal, sourceOf } from './editors'
import { type Proposals, rangeOf } from './proposals'
import { refuseElisions } from './text/elisions'
import { type LineRange, toLines, withMargin } from './text/lines'
import { applyPatch, isPatch, type Patch, parsePatch } from './text/patch'
import { placeBlock } from './text/placing'
import { mergeRequest } from './text/requests'

export type CodeBlockActions = Record<'applyCode' | 'insertCode', (code: string, language: string) => Promise<void>>

const blockLines = (code: string): string[] => toLines(code.replace(/^\s*\n/, '').trimEnd())

export function codeBlockActions(
  configuration: Configuration,
  proposals: Proposals,
  subscriptions: vscode.Disposable[],
): CodeBlockActions {
  let lastUsed = vscode.window.activeTextEditor
  subscriptions.push(
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      if (editor && isEditable(editor)) lastUsed = editor
    }),
  )

  function usedEditor(): vscode.TextEditor | undefined {
    const hasTab = ({ document }: vscode.TextEditor): boolean =>
      vscode.window.tabGroups.all
        .flatMap(({ tabs }) => tabs)
        .some(({ input }) => input instanceof vscode.TabInputText && `${input.uri}` === `${document.uri}`)
    const candidates = [lastUsed && hasTab(lastUsed) ? lastUsed : [], vscode.window.visibleTextEditors].flat()
    return candidates.find(isEditable)
  }

  /** Brings up the file that a patch names, or else the one that was used last. */
  async function showTarget(patch?: Patch): Promise<vscode.TextEditor> {
    requireTrust()
    const editor = usedEditor()
    const named = patch && namedFile(patch, editor?.document)
    if (named) return vscode.window.showTextDocument(named)
    if (!editor) throw new Error('No editor is open. Open the file that this code is for, and try again.')
    return vscode.window.showTextDocument(editor.document, editor.viewColumn)
  }

  async function merge(document: vscode.TextDocument, lines: string[], block: string[]): Promise<string[] | undefined> {
    const request = mergeRequest(sourceOf(document, lines), block)
    if (!(await ensureModel(configuration)) || !(await maySend(configuration, document))) return undefined
    return ask(configuration, `Placing the code in ${basename(document.fileName)}`, request)
  }

  return {
    async applyCode(code, language): Promise<void> {
      const block = blockLines(code)
      const patch = isPatch(block, language) ? parsePatch(block) : undefined
      const editor = await showTarget(patch)
      const { document, selection } = editor
      const proposal = await proposals.propose(document, async (lines) => {
        const placed = patch ? applyPatch(lines, patch) : placeBlock(lines, block, selectedLines(editor))
        if (placed) refuseElisions(lines, placed)
        return placed ?? merge(document, lines, block)
      })
      // The lightbulb shows at the cursor, which goes to the proposal unless the user has since moved it.
      if (proposal && editor.selection.isEqual(selection)) {
        const { start } = rangeOf(proposal)
        editor.selection = new vscode.Selection(start, start)
      }
      await reveal(proposal)
    },

    async insertCode(code): Promise<void> {
      const editor = await showTarget()
      // A snippet takes on the indentation at the cursor, and the file's tabs or spaces and line ends.
      const snippet = new vscode.SnippetString().appendText(withMargin(blockLines(code), '').join('\n'))
      await editor.insertSnippet(snippet, editor.selection.active)
    },
  }
}

/** Only whole lines say where a block goes. A word that happens to be selected does not. */
function selectedLines({ document, selection }: vscode.TextEditor): LineRange | undefined {
  const range = linesOf(selection)
  const whole = document.getText(new vscode.Range(range.start, 0, range.end, 0))
  return !selection.isEmpty && whole.trim() === document.getText(selection).trim() ? range : undefined
}

/** The file that a patch is for, if that is not the one in use. */
function namedFile({ paths: [name, another] }: Patch, current?: vscode.TextDocument): vscode.Uri | undefined {
  if (another) throw new Error('This diff changes several files. Ask Tiller to make the changes.')
  if (!name || (current && `/${slashed(current.fileName)}`.endsWith(`/${name}`))) return undefined
  const path = openFolders()
    ?.flatMap((root) => (isInside(root, resolve(root, name)) ? resolve(root, name) : []))
    .find(existsSync)
  if (!path) throw new Error(`This diff is for ${name}, which is not in the workspace.`)
  return vscode.Uri.file(path)
}
