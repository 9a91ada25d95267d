/** What the front end's own slash commands do in VS Code. */
import * as vscode from 'vscode'
import { findCommand, invocables, SIDEBAR_COMMANDS, usageLine } from '../protocol/commands'
import type { Actions } from './actions'
import type { ChatView } from './chat-view'
import type { Configuration } from './configuration'
import { asPlainText, withoutIcons } from './errors'

interface Parts {
  view: ChatView
  actions: Actions
  configuration: Configuration
}

type Name = (typeof SIDEBAR_COMMANDS)[number]['name']

const RUN: Record<Name, (parts: Parts, argument: string) => void | Promise<void>> = {
  help,
  new: ({ actions }) => actions.newChat(),
  reset: ({ actions }) => actions.newChat(),
  sessions: ({ actions }) => actions.history(),
  save,
  diff: ({ actions }) => actions.diff(),
  undo: ({ actions }) => actions.undoTurn(),
  redo: ({ actions }) => actions.redo(),
  memory: ({ actions }) => actions.openMemory(),
  model: (parts, name) => (name ? useModel(parts, name) : parts.actions.pickModel()),
  connect: ({ actions }) => actions.connect(),
  settings: ({ actions }) => actions.settings(),
}

/** Says whether the message was one of these commands. */
export async function runSlashCommand(text: string, parts: Parts): Promise<boolean> {
  const command = findCommand(SIDEBAR_COMMANDS, text)
  if (command) await RUN[command.name](parts, command.argument)
  return command !== undefined
}

async function help({ view }: Parts): Promise<void> {
  const items = invocables(SIDEBAR_COMMANDS, await view.active().session.offer()).flatMap(([kind, all]) => [
    { label: kind, kind: vscode.QuickPickItemKind.Separator, name: '' },
    ...all.map((each) => ({
      label: withoutIcons(usageLine(each)),
      description: withoutIcons(each.description),
      name: each.name,
    })),
  ])
  const choice = await vscode.window.showQuickPick(items, { title: 'Commands and Skills', matchOnDescription: true })
  await view.compose(choice && { text: `/${choice.name} ` })
}

function save({ view }: Parts, title: string): void {
  if (title) view.active().send({ type: 'rename', title })
  const said = title ? `Saved as "${title}".` : 'Every chat is saved as it goes. /save NAME gives this one a name.'
  void vscode.window.showInformationMessage(asPlainText(said))
}

async function useModel({ view, configuration }: Parts, name: string): Promise<void> {
  await configuration.reload()
  const problem = configuration.error ?? configuration.models.missing(name)
  if (problem) throw problem
  await configuration.pick({ model: name })
  view.leaveDemo()
}
