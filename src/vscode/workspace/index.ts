import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as vscode from 'vscode'
import type { Shell, Workspace } from '../../core/workspace'
import { diskWorkspace } from '../../node/disk-workspace'
import { ripgrep } from '../../node/ripgrep'
import { editBuffer, unsaved, watchUser } from './buffers'
import { check, diagnostics, isChecked } from './diagnostics'
import { lookUp, symbols } from './symbols'

export function openFolders(): Workspace['roots'] | undefined {
  const folders = vscode.workspace.workspaceFolders ?? []
  const [first, ...others] = folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath)
  return first === undefined ? undefined : [first, ...others]
}

/** Unsaved buffers and new files go through VS Code. What is saved is read from the disk, which spares a trip to the window. */
export function editorWorkspace(roots: Workspace['roots'], shell: Shell): Workspace {
  const disk = diskWorkspace(roots, shell)
  return {
    ...disk,
    ...ripgrep(ripgrepProgram, disk.realPath, unsaved),
    editor: { unsaved, editBuffer, watchUser, diagnostics, isChecked, check, lookUp, symbols },

    // Saving a document instead would run formatters, and would rewrite mixed line ends and legacy encodings.
    async writeBytes(path, bytes): Promise<void> {
      const uri = vscode.Uri.file(path)
      if (
        vscode.workspace.notebookDocuments.some((notebook) => notebook.isDirty && notebook.uri.fsPath === uri.fsPath)
      ) {
        throw new Error('The notebook has unsaved changes, so nothing was written. Ask the user to save it.')
      }
      // VS Code empties a file before it writes, so a crash or a full disk would lose what it held.
      await ((await disk.stat(path)) ? disk.writeBytes(path, bytes) : vscode.workspace.fs.writeFile(uri, bytes))
    },
  }
}

/** A child's worktree is outside the window's folders, so the editor knows nothing of it. */
export function worktreeWorkspace(root: string, shell: Shell): Workspace {
  const disk = diskWorkspace([root], shell)
  return { ...disk, ...ripgrep(ripgrepProgram, disk.realPath) }
}

/** VS Code's own copy lets one package run on every platform. Its place is not promised, hence the PATH. */
async function ripgrepProgram(): Promise<string> {
  const name = process.platform === 'win32' ? 'rg.exe' : 'rg'
  const platform = `${process.platform}-${process.arch}`
  const places = ['node_modules', 'node_modules.asar.unpacked'].flatMap((modules) =>
    ['ripgrep/bin', `ripgrep-universal/bin/${platform}`, `ripgrep-${platform}/bin`].map((folder) =>
      join(vscode.env.appRoot, modules, '@vscode', folder, name),
    ),
  )
  return places.find((place) => existsSync(place)) ?? name
}
