import * as vscode from 'vscode'

export type AssistActions = Record<'applyCode' | 'insertCode', (code: string, language: string) => Promise<void>>

export function assistActions(): AssistActions {
  const insertCode = async (code: string): Promise<void> => {
    const editor = vscode.window.activeTextEditor
    await editor?.edit((builder) => builder.replace(editor.selection, code))
  }
  return { applyCode: insertCode, insertCode }
}
