/** Where the chat's links lead. */
import { sep } from 'node:path'
import * as vscode from 'vscode'
import { resolvePath } from '../core/paths'
import type { Workspace } from '../core/workspace'
import type { Location } from '../protocol/steps'

export async function openLocation(
  workspace: Workspace,
  { path, line }: Pick<Location, 'path' | 'line'>,
): Promise<void> {
  const found = await find(workspace, path)
  if (!found) throw new Error(`There is no file ${path}.`)
  const uri = vscode.Uri.file(found)
  if ((await workspace.stat(found))?.kind === 'folder') return vscode.commands.executeCommand('revealInExplorer', uri)
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined
  await vscode.commands.executeCommand('vscode.open', uri, { selection })
}

/** Models often cite a file by the end of its path alone. */
async function find(workspace: Workspace, path: string): Promise<string | undefined> {
  // Merely looking at a network path would make Windows contact that host.
  if (/^[\\/]{2}/.test(path) && !workspace.roots.some((root) => path.startsWith(root))) return undefined
  for (const root of workspace.roots) {
    const candidate = resolvePath([root], path)
    if (await workspace.stat(candidate)) return candidate
  }
  const ending = sep + path.replaceAll('/', sep)
  return (await workspace.listFiles(workspace.roots)).sort().find((file) => file.endsWith(ending))
}

/** Other schemes, such as `command:`, could do more than show a page. */
export async function openUrl(url: string): Promise<void> {
  if (/^(https?|mailto):/i.test(url)) await vscode.env.openExternal(vscode.Uri.parse(url, true))
}
