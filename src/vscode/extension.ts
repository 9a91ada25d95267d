/** Activation only registers. Everything else loads when the view or a command is first used. */
import * as vscode from 'vscode'
import type { Actions } from './actions'
import type { App } from './app'
import { offerRequests } from './assist/lightbulb'
import { reportingErrors } from './errors'
import { registerServersView } from './mcp/lazy-view'
import { SIDEBAR_ID, TAB_TYPE } from './view-ids'

let app: Promise<App> | undefined

export function activate(context: vscode.ExtensionContext): void {
  const started = (): Promise<App> => {
    app ??= import('./app').then(({ startApp }) => startApp(context))
    return app
  }

  // The command `tiller.NAME` runs the action NAME.
  const commands: { command: string }[] = context.extension.packageJSON.contributes.commands
  for (const { command } of commands) {
    const name = command.slice('tiller.'.length) as keyof Actions
    const run = async (...args: unknown[]): Promise<unknown> => (await started()).runCommand(name, args)
    context.subscriptions.push(vscode.commands.registerCommand(command, reportingErrors(run)))
  }

  const resolveWebviewView = async (view: vscode.WebviewView): Promise<void> =>
    (await started()).views.attachSidebar(view)
  // VS Code asks for a tab only once it comes into sight.
  const deserializeWebviewPanel = reportingErrors(async (panel: vscode.WebviewPanel, state: unknown) =>
    (await started()).views.restoreTab(panel, state),
  )
  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider(SIDEBAR_ID, { resolveWebviewView }),
    vscode.window.registerWebviewPanelSerializer(TAB_TYPE, { deserializeWebviewPanel }),
    registerServersView(async () => (await started()).servers),
    offerRequests(),
  )
  // Changes that await review are marked in the editor even while the view stays closed.
  if (context.workspaceState.get('hasChangesToReview')) void started()
}

export async function deactivate(): Promise<void> {
  await (await app)?.stop()
}
