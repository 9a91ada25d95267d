/** Shows each proposal in its editor: the old lines marked, the new ones below them, and the choices above. */
import * as vscode from 'vscode'
import { diffHunks, splitLines } from '../../core/diff'
import { plural } from '../../core/text'
import { codeAction, EDITABLE_SCHEMES, offerCodeActions } from './lightbulb'
import { type Proposal, type Proposals, proposedText, rangeOf, rangeOfEdit } from './proposals'
import { type Edit, rebase } from './text/edits'
import { fenced } from './text/fences'

/** Beyond this many, the changes are easier to read in the preview. */
const MAX_INSETS = 12

const CHOICES = [
  { title: 'Apply edit', icon: 'check', action: 'applyEdit' },
  { title: 'Preview', icon: 'diff', action: 'previewEdit' },
  { title: 'Discard', icon: 'close', action: 'discardEdit' },
]

export function showInPlace(proposals: Proposals, extensionUri: vscode.Uri): vscode.Disposable {
  const selector = EDITABLE_SCHEMES.map((scheme) => ({ scheme }))
  return vscode.Disposable.from(
    markOldLines(proposals),
    insetNewLines(proposals, extensionUri),
    vscode.languages.registerCodeLensProvider(selector, {
      onDidChangeCodeLenses: proposals.onDidChange,
      provideCodeLenses: (document) => proposals.of(document).flatMap(lenses),
    }),
    offerCodeActions((document, range) =>
      proposals
        .of(document)
        .filter((proposal) => rangeOf(proposal).intersection(range))
        .flatMap(({ id }) =>
          CHOICES.map(({ title, action }) => ({
            ...codeAction(title, vscode.CodeActionKind.QuickFix, action, id),
            isPreferred: action === 'applyEdit',
          })),
        ),
    ),
  )
}

/** A lens drops an ordinary space after its icon. */
const withIcon = (icon: string, title: string): string => `$(${icon})\u2060\u00a0${title}`

function lenses(proposal: Proposal): vscode.CodeLens[] {
  const choices = CHOICES.map(({ title, icon, action }) => ({
    title: withIcon(icon, title),
    command: `tiller.${action}`,
    arguments: [proposal.id],
  }))
  const outdated = { title: withIcon('warning', 'These lines have changed since Tiller proposed this'), command: '' }
  const commands = proposedText(proposal) === undefined ? [outdated, ...choices.slice(-1)] : choices
  return commands.map((command) => new vscode.CodeLens(rangeOf(proposal), command))
}

/** Whether an edit only adds lines, and the lines that it puts in, without the one that an insertion holds on to. */
function changeOf({ oldText, newText }: Edit): { isInsertion: boolean; added: string[] } {
  const bare = (text: string): string[] => splitLines(text).map((line) => line.replace(/\r?\n$/, ''))
  const fresh = bare(newText)
  const [only, another] = diffHunks(bare(oldText), fresh)
  const isInsertion = only !== undefined && !another && only.oldStart === only.oldEnd
  return { isInsertion, added: isInsertion ? fresh.slice(only.newStart, only.newEnd) : fresh }
}

function markOldLines(proposals: Proposals): vscode.Disposable {
  const style = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('diffEditor.removedLineBackground'),
    // High-contrast themes have no backgrounds, and give this border instead.
    border: '1px dashed transparent',
    borderColor: new vscode.ThemeColor('diffEditor.removedTextBorder'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.modifiedForeground'),
  })
  function mark(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor
      const edits = proposals.of(document).flatMap(({ edits }) => rebase(edits, document.getText()) ?? [])
      const ranges = edits.filter((edit) => !changeOf(edit).isInsertion).map((edit) => rangeOfEdit(document, edit))
      editor.setDecorations(style, ranges)
    }
  }
  return vscode.Disposable.from(style, proposals.onDidChange(mark), vscode.window.onDidChangeVisibleTextEditors(mark))
}

/** A comment thread is the only way for an extension to open space between two lines. It moves with them by itself. */
function insetNewLines(proposals: Proposals, extensionUri: vscode.Uri): vscode.Disposable {
  const controller = vscode.comments.createCommentController('tiller', 'Tiller')
  const author = { name: 'Tiller', iconPath: vscode.Uri.joinPath(extensionUri, 'media/icon.png') }
  const insets = new Map<string, vscode.Disposable>()

  function inset(document: vscode.TextDocument, edit: Edit): vscode.CommentThread | [] {
    const { isInsertion, added } = changeOf(edit)
    if (added.length === 0) return []
    const { start, end } = rangeOfEdit(document, edit)
    const body = new vscode.MarkdownString(fenced(added.join('\n'), document.languageId))
    const comment = { author, body, mode: vscode.CommentMode.Preview }
    const thread = controller.createCommentThread(document.uri, new vscode.Range(end, end), [comment])
    const goesAbove = isInsertion && !edit.newText.startsWith(edit.oldText.trimEnd())
    return Object.assign(thread, {
      label: isInsertion
        ? `Add ${plural(added.length, 'line')} ${goesAbove ? 'above this one' : 'here'}`
        : `Replace ${plural(end.line - start.line + 1, 'line')} with`,
      canReply: false,
      collapsibleState: vscode.CommentThreadCollapsibleState.Expanded,
    })
  }

  function update(): void {
    for (const [id, shown] of insets) if (!proposals.get(id) && insets.delete(id)) shown.dispose()
    for (const { id, document, edits } of proposals.all.filter(({ id }) => !insets.has(id)))
      insets.set(id, vscode.Disposable.from(...edits.slice(0, MAX_INSETS).flatMap((edit) => inset(document, edit))))
  }
  return vscode.Disposable.from(controller, proposals.onDidChange(update))
}
