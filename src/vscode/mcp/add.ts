import { mkdirSync, writeFileSync } from 'node:fs'
import { applyEdits, modify } from 'jsonc-parser'
import * as vscode from 'vscode'
import { type Hub, serverName } from '../../features/mcp'
import { userConfigPath } from '../../node/config'
import type { Configuration } from '../configuration'

/** Adds a server to the user's own file, which the command line reads too, and shows it for any further fields. */
export async function addServer(hub: Hub, configuration: Configuration): Promise<void> {
  const { config, error } = configuration
  if (!config || error) throw error
  const options = { title: 'Add an MCP Server', ignoreFocusOut: true }
  const target = await vscode.window.showInputBox({
    ...options,
    prompt: 'The command that starts it, or its address.',
    placeHolder: 'npx -y @playwright/mcp, or https://example.com/mcp',
  })
  if (!target?.trim()) return
  await hub.refresh()
  const name = await vscode.window.showInputBox({
    ...options,
    prompt: 'A name for it, which goes before the names of its tools.',
    validateInput(value): string | undefined {
      if (value !== serverName(value)) return 'Use letters and digits, with a single dot, dash or underscore between.'
      return hub.find(value) && 'There is a server of that name.'
    },
  })
  if (!name) return

  const path = userConfigPath(config.home)
  mkdirSync(config.home, { recursive: true, mode: 0o700 })
  writeFileSync(path, '', { flag: 'a' })
  // Through the editor, so that comments, the encoding and unsaved changes all survive.
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(path))
  const { document } = editor
  const text = document.getText()
  const entry = { [/^\s*https?:\/\//i.test(target) ? 'url' : 'command']: target.trim() }
  const edits = modify(text, ['mcp', 'servers', name], entry, { formattingOptions: { insertSpaces: true, tabSize: 2 } })
  const whole = new vscode.Range(document.positionAt(0), document.positionAt(text.length))
  await editor.edit((builder) => builder.replace(whole, applyEdits(text, edits)))
  await document.save()
  await configuration.reload()
}
