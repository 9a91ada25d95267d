import * as vscode from 'vscode'
import { oneLine } from '../../core/text'
import type { Hub, Input, Server } from '../../features/mcp'
import { throughBrowser } from '../browser'
import { asPlainText, withoutIcons } from '../errors'

/** Asks for the entry's inputs, and then goes through the browser if the server wants that too. */
export async function signIn(hub: Hub, server: Server): Promise<void> {
  const { definition } = server
  if (definition.inputs.length > 0 && server.state !== 'needsSignIn') {
    const values: Record<string, string> = {}
    for (const input of definition.inputs) {
      const value = await askFor(input, `MCP Server ${server.name}`)
      if (value === undefined) return
      values[input.id] = value.trim()
    }
    await hub.vault.storeInputs(definition, values)
    if (server.isAllowed) server.start()
    await server.started
    if (!needsSignIn(server)) return
  }
  await throughBrowser(server.name, (browser) => server.signIn(browser))
}

const needsSignIn = ({ state }: Server): boolean => state === 'needsSignIn'

async function askFor(
  { id, description, password, options, default: value }: Input,
  title: string,
): Promise<string | undefined> {
  const prompt = asPlainText(oneLine(description ?? id, 300))
  const common = { title, ignoreFocusOut: true }
  if (!options) return vscode.window.showInputBox({ ...common, prompt, password, value })
  const items = options.map((option) => ({ label: withoutIcons(option), option }))
  return (await vscode.window.showQuickPick(items, { ...common, placeHolder: prompt }))?.option
}
