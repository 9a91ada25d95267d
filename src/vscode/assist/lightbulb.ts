/** Loaded at activation, so it imports nothing but VS Code. */
import * as vscode from 'vscode'

export const EDITABLE_SCHEMES = ['file', 'untitled']

export const isProblem = ({ severity }: vscode.Diagnostic): boolean => severity <= vscode.DiagnosticSeverity.Warning

export function codeAction(
  title: string,
  kind: vscode.CodeActionKind,
  name: string,
  ...args: unknown[]
): vscode.CodeAction {
  return Object.assign(new vscode.CodeAction(title, kind), {
    command: { title, command: `tiller.${name}`, arguments: args },
  })
}

export function offerCodeActions(
  offer: (document: vscode.TextDocument, range: vscode.Range, context: vscode.CodeActionContext) => vscode.CodeAction[],
): vscode.Disposable {
  return vscode.languages.registerCodeActionsProvider(
    EDITABLE_SCHEMES.map((scheme) => ({ scheme })),
    {
      provideCodeActions(document, range, context): vscode.CodeAction[] {
        // This is how `editor.codeActionsOnSave` asks, and a save must neither call a model nor accept its edit.
        const isUnattended = context.only && context.triggerKind === vscode.CodeActionTriggerKind.Automatic
        return isUnattended ? [] : offer(document, range, context)
      },
    },
  )
}

export function offerRequests(): vscode.Disposable {
  const { QuickFix, RefactorRewrite, Empty } = vscode.CodeActionKind
  return offerCodeActions((document, range, context) => {
    const diagnostics = context.diagnostics.filter(isProblem)
    const { isTrusted } = vscode.workspace
    const actions: vscode.CodeAction[] = []
    if (isTrusted && diagnostics.length > 0)
      actions.push({ ...codeAction('Fix with Tiller', QuickFix, 'fix', document.uri, diagnostics), diagnostics })
    if (isTrusted && !range.isEmpty) actions.push(codeAction('Edit with Tiller', RefactorRewrite, 'edit'))
    if (!range.isEmpty) actions.push(codeAction('Explain with Tiller', Empty, 'explain'))
    return actions
  })
}
