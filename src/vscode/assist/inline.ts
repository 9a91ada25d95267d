/** Fix with Tiller and Edit with Tiller. */
import { basename } from 'node:path'
import * as vscode from 'vscode'
import { oneLine } from '../../core/text'
import type { Configuration } from '../configuration'
import { ask, ensureModel, maySend } from './asking'
import { activeEditor, isEditable, linesOf, requireTrust, reveal, sourceOf } from './editors'
import { isProblem } from './lightbulb'
import type { Proposals } from './proposals'
import type { LineRange } from './text/lines'
import { rewriteRequest } from './text/requests'

/** The cause of a problem is often a few lines from where it is reported. */
const FIX_REACH = 6
const MAX_PROBLEMS = 10

export interface InlineActions {
  edit(): Promise<void>
  /** Without arguments, fixes the problems on the selected lines. */
  fix(uri?: vscode.Uri, diagnostics?: vscode.Diagnostic[]): Promise<void>
}

export function inlineActions(configuration: Configuration, proposals: Proposals): InlineActions {
  /** Offered again after a request that came to nothing. */
  let unfinished = ''

  const mayAsk = async (document: vscode.TextDocument): Promise<boolean> =>
    (await ensureModel(configuration)) && maySend(configuration, document)

  async function rewrite(
    document: vscode.TextDocument,
    range: LineRange,
    task: string,
    problems: vscode.Diagnostic[],
  ): Promise<void> {
    const title = `Editing ${basename(document.fileName)}`
    const described = problems.slice(0, MAX_PROBLEMS).map(describe)
    const proposal = await proposals.propose(document, async (lines) =>
      ask(configuration, title, rewriteRequest(sourceOf(document, lines), range, task, described)),
    )
    if (proposal) unfinished = ''
    await reveal(proposal)
  }

  return {
    async edit(): Promise<void> {
      requireTrust()
      const editor = activeEditor()
      if (!isEditable(editor)) throw new Error('Tiller can edit only files and untitled documents.')
      // The box comes first: whatever is typed before it opens goes over the selection.
      const task = await askForTask(editor, unfinished)
      if (!task) return
      unfinished = task
      if (!(await mayAsk(editor.document))) return
      const range = linesOf(editor.selection)
      await rewrite(editor.document, range, task, problemsIn(editor.document, range))
    },

    async fix(uri, diagnostics): Promise<void> {
      requireTrust()
      const document = uri ? await vscode.workspace.openTextDocument(uri) : activeEditor().document
      const problems = diagnostics ?? problemsIn(document, linesOf(activeEditor().selection))
      if (problems.length === 0) throw new Error('There is no error or warning on this line.')
      if (!(await mayAsk(document))) return
      const { start, end } = linesOf(problems.map(({ range }) => range).reduce((all, range) => all.union(range)))
      const range = { start: Math.max(0, start - FIX_REACH), end: Math.min(document.lineCount, end + FIX_REACH) }
      await rewrite(document, range, 'Fix the cause of the problems listed. Do not suppress them.', problems)
    },
  }
}

async function askForTask({ document, selection }: vscode.TextEditor, value: string): Promise<string | undefined> {
  const { start, end } = linesOf(selection)
  const isWriting = selection.isEmpty && document.lineAt(start).isEmptyOrWhitespace
  const task = await vscode.window.showInputBox({
    title: `Edit ${end - start > 1 ? `Lines ${start + 1}–${end}` : `Line ${end}`} with Tiller`,
    placeHolder: isWriting ? 'What should go here?' : 'What should change?',
    value,
  })
  return task?.trim()
}

function problemsIn({ uri }: vscode.TextDocument, { start, end }: LineRange): vscode.Diagnostic[] {
  return vscode.languages
    .getDiagnostics(uri)
    .filter((each) => isProblem(each) && each.range.start.line < end && each.range.end.line >= start)
}

const describe = ({ range, source, message }: vscode.Diagnostic): string =>
  `Line ${range.start.line + 1}${source ? ` (${source})` : ''}: ${oneLine(message, 600)}`
