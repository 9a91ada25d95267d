/** Opening configuration files, and asking the user about a project's own. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import * as vscode from 'vscode'
import { approvalsPath } from '../node/approvals'
import { approveProjectSettings, tillerHome, userConfigPath } from '../node/config'
import { PolicyError } from '../node/managed'
import { ConfigError } from '../node/settings-file'
import type { Configuration } from './configuration'
import { asPlainText } from './errors'

export async function openSettings(): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.openSettings', '@ext:tiller.tiller')
}

/** Opens the file that has an error, if one has, and otherwise the user's own. */
export async function openConfig({ error }: Configuration): Promise<void> {
  if (error instanceof PolicyError) throw error
  const path = error instanceof ConfigError ? error.source : userConfigPath(tillerHome(process.env))
  if (error && !existsSync(path)) return openSettings()
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(path, '// Settings for Tiller, in VS Code and in the terminal.\n{\n}\n')
  }
  await vscode.window.showTextDocument(vscode.Uri.file(path))
}

/** What "Always allow" has stored for this project, for the user to read or take back. */
export async function openApprovals({ config, error }: Configuration): Promise<void> {
  if (!config) throw error
  const path = approvalsPath(config.home, config.root)
  if (existsSync(path)) await vscode.window.showTextDocument(vscode.Uri.file(path))
  else void vscode.window.showInformationMessage('You have not allowed anything for good in this project.')
}

/** Mentions each warning, and each set of project settings that awaits approval, once. */
export function announceConfigChanges(configuration: Configuration): vscode.Disposable {
  const announced = new Set<string>()
  const isNew = (subject: unknown): boolean => announced.size < announced.add(JSON.stringify(subject)).size
  return configuration.onDidChange(async () => {
    const { warnings = [], unapproved = [] } = configuration.config ?? {}
    for (const warning of warnings.filter(isNew)) void vscode.window.showWarningMessage(asPlainText(warning))
    if (unapproved.length === 0 || !vscode.workspace.isTrusted || !isNew(unapproved)) return
    const message = 'This project has settings for Tiller that are not in force until you approve them.'
    if (await vscode.window.showWarningMessage(message, 'Review')) await reviewProjectSettings(configuration)
  })
}

export async function reviewProjectSettings(configuration: Configuration): Promise<void> {
  const { config } = configuration
  if (!vscode.workspace.isTrusted) throw new Error('Trust this workspace first.')
  if (!config?.unapproved.length)
    return void vscode.window.showInformationMessage('Nothing in this project is waiting for approval.')
  const listing = config.unapproved
    .map(({ source, settings }) => `${source}\n${JSON.stringify(settings, null, 2)}`)
    .join('\n\n')
  const detail = `They can send your code to another endpoint, or let commands run unasked. If they change, you are asked again.\n\n${listing}`
  if (!(await vscode.window.showWarningMessage("Use this project's settings?", { modal: true, detail }, 'Approve')))
    return
  await approveProjectSettings(config)
  await configuration.reload()
}
