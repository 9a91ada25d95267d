/** Marks in the editor each unreviewed hunk of the chat that was last used, with Keep and Undo above it. */
import * as vscode from 'vscode'
import { plural } from '../../core/text'
import type { Mark } from '../../features/undo/marks'
import type { Views } from '../views'

const MAX_HOVER_LINES = 40

const color = (id: string): vscode.ThemeColor => new vscode.ThemeColor(id)

/** What the buttons pass to their commands. */
export type HunkAddress = [path: string, start: number, end: number]

export function markHunks(views: Views): vscode.Disposable {
  const style = (ruler: string, options: vscode.DecorationRenderOptions): vscode.TextEditorDecorationType =>
    vscode.window.createTextEditorDecorationType({ isWholeLine: true, overviewRulerColor: color(ruler), ...options })
  const added = style('editorOverviewRuler.addedForeground', {
    backgroundColor: color('diffEditor.insertedLineBackground'),
  })
  const removed = style('editorOverviewRuler.deletedForeground', {
    borderColor: color('editorGutter.deletedBackground'),
    borderStyle: 'solid',
    borderWidth: '2px 0 0',
  })

  function decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor
      const marks = views.current.pending.of(document)?.trail.marks ?? []
      const over = (mark: Mark, last: number): vscode.DecorationOptions => ({
        range: document.validateRange(new vscode.Range(mark.start, 0, last, Number.MAX_SAFE_INTEGER)),
        hoverMessage: mark.old.length > 0 ? formerly(mark, document.languageId) : undefined,
      })
      editor.setDecorations(
        added,
        marks.filter(({ start, end }) => end > start).map((mark) => over(mark, mark.end - 1)),
      )
      editor.setDecorations(
        removed,
        marks.filter(({ start, end }) => end === start).map((mark) => over(mark, mark.start)),
      )
    }
    const active = vscode.window.activeTextEditor?.document
    void vscode.commands.executeCommand(
      'setContext',
      'tiller.fileHasChanges',
      Boolean(active && views.current.pending.of(active)),
    )
  }

  function provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const { path = '', trail } = views.current.pending.of(document) ?? {}
    return (trail?.marks ?? []).flatMap(({ start, end, old, conflict }) => {
      const range = document.validateRange(new vscode.Range(start, 0, start, 0))
      const address: HunkAddress = [path, start, end]
      const summary = `+${end - start} −${old.length}${conflict ? ', with your edits' : ''}`
      return [
        { title: '$(check) Keep', tooltip: "Keep Tiller's change", command: 'tiller.keepHunk', arguments: address },
        { title: '$(discard) Undo', tooltip: "Undo Tiller's change", command: 'tiller.undoHunk', arguments: address },
        { title: summary, tooltip: 'Open the diff', command: 'tiller.diffFile', arguments: [document.uri] },
      ].map((command) => new vscode.CodeLens(range, command))
    })
  }

  return vscode.Disposable.from(
    added,
    removed,
    views.onDidChangeReview(decorate),
    vscode.window.onDidChangeVisibleTextEditors(decorate),
    vscode.window.onDidChangeActiveTextEditor(decorate),
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file' },
      { onDidChangeCodeLenses: views.onDidChangeReview, provideCodeLenses },
    ),
  )
}

function formerly({ old }: Mark, language: string): vscode.MarkdownString {
  const text = Buffer.from(old.slice(0, MAX_HOVER_LINES).join(''), 'latin1').toString()
  // A fence inside the code would end the block, and what followed would be taken for Markdown.
  const code = text.trimEnd().replaceAll('```', '`\u200b``')
  return new vscode.MarkdownString(`Tiller replaced ${plural(old.length, 'line')}:`).appendCodeblock(code, language)
}
