/** What the user can do with MCP servers, from their view or the palette. */
import * as vscode from 'vscode'
import { approveServers, describeEntry, type Hub, PROJECT_FILES, type Server, setDisabled } from '../../features/mcp'
import type { Config } from '../../node/config'
import type { Configuration } from '../configuration'
import { asPlainText, reportingErrors } from '../errors'
import { addServer } from './add'
import type { Outputs } from './outputs'
import { signIn } from './sign-in'
import { type Row, stateText } from './tree'

/** Without a row, as from the palette, it asks which server. */
type Action = (row?: Pick<Row, 'server'>) => Promise<void>

export type McpActions = Record<
  `mcp.${'add' | 'approve' | 'restart' | 'disable' | 'enable' | 'signIn' | 'showOutput'}`,
  Action
>

export function mcpActions(hub: Hub, configuration: Configuration, outputs: Outputs): McpActions {
  const on =
    (applies: (server: Server) => boolean, act: (server: Server) => unknown): Action =>
    async (row) => {
      await hub.refresh()
      const name = row?.server?.name ?? (await pickServer(hub.servers.filter(applies)))
      const server = hub.servers.filter(applies).find((each) => each.name === name)
      if (server) await act(server)
    }

  async function record(change: (config: Config) => Promise<void>): Promise<void> {
    if (!configuration.config) throw configuration.error
    await change(configuration.config)
    await configuration.reload()
    await hub.refresh()
  }

  async function approve(server: Server): Promise<void> {
    const { definition } = server
    const risk = definition.entry.url
      ? 'Tiller will connect to this address, and send it the variables that are named here.'
      : 'It runs a program with all of your rights.'
    const detail = `${risk} If the entry changes, you are asked again.\n\n${definition.source}\n${describeEntry(definition)}`
    const question = `Start this project's MCP server "${server.name}"?`
    if (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Approve'))
      await record((config) => approveServers(config, [definition]))
  }

  async function enable({ name, definition }: Server): Promise<void> {
    if (definition.entry.disabled) throw new Error(`Remove "disabled" from its entry in ${definition.source}.`)
    await record((config) => setDisabled(config, name, false))
  }

  return {
    'mcp.add': () => addServer(hub, configuration),
    'mcp.approve': on(({ state }) => state === 'unapproved', approve),
    'mcp.restart': on(
      ({ isAllowed }) => isAllowed,
      (server) => server.start(),
    ),
    'mcp.disable': on(
      ({ isAllowed, state }) => isAllowed || state === 'unapproved',
      ({ name }) => record((config) => setDisabled(config, name, true)),
    ),
    'mcp.enable': on(({ state }) => state === 'disabled', enable),
    'mcp.signIn': on(
      ({ isAllowed, definition: { entry, inputs } }) => isAllowed && (Boolean(entry.url) || inputs.length > 0),
      (server) => signIn(hub, server),
    ),
    'mcp.showOutput': on(
      () => true,
      (server) => outputs.show(server),
    ),
  }
}

async function pickServer(servers: Server[]): Promise<string | undefined> {
  if (servers.length === 0) throw new Error('There is no MCP server that this applies to.')
  const items = servers.map((server) => ({ label: server.name, description: stateText(server) }))
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which MCP server?' }))?.label
}

/** Keeps the servers in step with their files, and mentions once what waits for the user, as the view may be closed. */
export function watchServers(hub: Hub, configuration: Configuration, actions: McpActions): vscode.Disposable {
  const refresh = reportingErrors(() => hub.isInUse && hub.refresh())
  const files = vscode.workspace.createFileSystemWatcher(`**/{${PROJECT_FILES.join(',')}}`)
  const announced = new Set<string>()

  const announce = reportingErrors(async (key: string, text: string, button?: string, act?: () => Promise<void>) => {
    if (announced.has(key)) return
    announced.add(key)
    if (await vscode.window.showWarningMessage(asPlainText(text), ...(button ? [button] : []))) await act?.()
  })

  hub.on('change', () => {
    // A second view would take a row from the chat and hide its buttons, so it shows only when it has something to say.
    void vscode.commands.executeCommand('setContext', 'tiller.hasServers', hub.servers.length > 0)
    for (const problem of hub.problems) void announce(problem, problem)
    for (const server of hub.servers) {
      const { name, state, problem, definition } = server
      const [key, text] = [definition.fingerprint + state, `MCP server "${name}": ${problem}`]
      const run = (action: keyof McpActions) => (): Promise<void> => actions[action]({ server })
      if (state === 'unapproved')
        void announce(
          key,
          `This project's MCP server "${name}" does not start until you approve it.`,
          'Review',
          run('mcp.approve'),
        )
      else if (state === 'needsSignIn') void announce(key, text, 'Sign In', run('mcp.signIn'))
      else if (state === 'needsInput') void announce(key, text, 'Enter', run('mcp.signIn'))
      else if (state === 'failed') void announce(key, text, 'Show Output', run('mcp.showOutput'))
      else if (state === 'invalid') void announce(text, text)
    }
  })

  return vscode.Disposable.from(
    ...[files.onDidCreate, files.onDidChange, files.onDidDelete].map((event) => event(refresh)),
    configuration.onDidChange(refresh),
    files,
  )
}
