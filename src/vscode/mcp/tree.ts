/** The rows of the MCP Servers view. Whatever a server wrote is given to VS Code as plain text, never as Markdown. */
import * as vscode from 'vscode'
import { oneLine, plural } from '../../core/text'
import type { Hub, McpTool, Server, State } from '../../features/mcp'

export interface Row {
  item: vscode.TreeItem
  server?: Server
}

export interface ServerTree {
  /** Starts the servers. */
  open(onChange: () => void): Promise<void>
  rows(parent?: Row): Row[]
}

const LOOKS: Record<State, [text: string, icon: string, colour?: string]> = {
  starting: ['Starting', 'loading~spin'],
  running: ['Running', 'pass', 'testing.iconPassed'],
  failed: ['Failed', 'error', 'errorForeground'],
  invalid: ['Not valid', 'error', 'errorForeground'],
  unapproved: ['Needs approval', 'shield', 'list.warningForeground'],
  needsSignIn: ['Needs sign-in', 'account', 'list.warningForeground'],
  needsInput: ['Needs a value', 'key', 'list.warningForeground'],
  restricted: ['Off in Restricted Mode', 'workspace-untrusted'],
  disabled: ['Disabled', 'circle-slash'],
  stopped: ['Stopped', 'circle-outline'],
}

export const stateText = ({ state, tools }: Server): string =>
  state === 'running' ? `Running · ${plural(tools.length, 'tool')}` : LOOKS[state][0]

export function serverTree(hub: Hub): ServerTree {
  return {
    async open(onChange): Promise<void> {
      await hub.refresh()
      hub.on('change', onChange)
    },
    rows(parent): Row[] {
      if (!parent?.server) return [...hub.servers.map(serverRow), ...hub.problems.map(problemRow)]
      const { problem, tools } = parent.server
      return [...(problem ? [problemRow(problem)] : []), ...tools.map(toolRow)]
    },
  }
}

function serverRow(server: Server): Row {
  const { name, state, problem, tools, definition, isAllowed } = server
  const [, icon, colour] = LOOKS[state]
  const { Collapsed, None } = vscode.TreeItemCollapsibleState
  const canSignIn = isAllowed && (definition.entry.url || definition.inputs.length > 0)
  const item: vscode.TreeItem = {
    id: name,
    label: name,
    description: stateText(server),
    tooltip: [problem, `From ${definition.source}`].filter(Boolean).join('\n'),
    accessibilityInformation: { label: `${name}, ${stateText(server)}` },
    iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    collapsibleState: problem || tools.length > 0 ? Collapsed : None,
    // The manifest's menus match these words.
    contextValue: [state, isAllowed && 'allowed', canSignIn && 'account'].filter(Boolean).join(' '),
  }
  return { item, server }
}

const toolRow = ({ ownName, name, description }: McpTool): Row => ({
  item: {
    label: ownName,
    description: oneLine(description, 200),
    tooltip: `${name}\n${description}`,
    iconPath: new vscode.ThemeIcon('tools'),
  },
})

const problemRow = (problem: string): Row => ({
  item: { label: problem, tooltip: problem, iconPath: new vscode.ThemeIcon('warning') },
})
