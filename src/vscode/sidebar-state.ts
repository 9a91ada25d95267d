import * as vscode from 'vscode'
import { messageOf } from '../core/text'
import { SIDEBAR_COMMANDS } from '../protocol/commands'
import type { LocalServer, SidebarState } from '../protocol/sidebar'
import type { Configuration } from './configuration'
import type { OpenChat } from './open-chat'
import { selectionLabel } from './selection'
import { openFolders } from './workspace'

export function sidebarState(
  configuration: Configuration,
  chat: OpenChat | undefined,
  localServers: LocalServer[],
): SidebarState {
  const demo = chat?.demo
  const level = configuration.config?.settings.permissionLevel ?? 'standard'
  return {
    model: demo ? demo.model.name : modelLabel(configuration),
    demo: demo !== undefined,
    localServers,
    commands: SIDEBAR_COMMANDS.map(({ name, description }) => ({ name, description })),
    permissionLevel: demo || vscode.workspace.isTrusted ? level : 'restricted',
    selection: selectionLabel(),
    blocked: demo ? undefined : blocked(configuration),
  }
}

function modelLabel({ model, config }: Configuration): string | undefined {
  const effort = config?.settings.reasoningEffort
  return model && effort ? `${model.name} · ${effort}` : model?.name
}

function blocked({ error, model, models, config }: Configuration): SidebarState['blocked'] {
  if (error) return { message: messageOf(error), button: 'Open the settings', action: 'openConfig' }
  const missing = config?.settings.model ? models.missing() : undefined
  if (missing?.what === 'permission') return { message: missing.message, button: 'Choose a model', action: 'pickModel' }
  if (model && !openFolders())
    return { message: 'Open a folder for Tiller to work in.', button: 'Open a folder', action: 'openFolder' }
  return undefined
}
