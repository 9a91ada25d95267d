import * as vscode from 'vscode'
import type { Row, ServerTree } from './tree'

/** VS Code asks for rows only once the view is expanded, so nothing loads before then. */
export function registerServersView(load: () => Promise<ServerTree>): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>()
  let loading: Promise<ServerTree> | undefined
  const tree = (): Promise<ServerTree> => {
    loading ??= load().then(async (loaded) => {
      await loaded.open(() => changed.fire())
      return loaded
    })
    return loading
  }
  const provider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changed.event,
    getChildren: async (parent) => (await tree()).rows(parent),
    getTreeItem: (row) => row.item,
  }
  return vscode.Disposable.from(vscode.window.registerTreeDataProvider('tiller.mcp', provider), changed)
}
