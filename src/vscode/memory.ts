/** Opening the memory, and starting `/dream` and `/distill` from the palette or on a schedule. */
import { homedir } from 'node:os'
import * as vscode from 'vscode'
import { MemoryFile, Progress } from '../features/memory'
import { tillerHome } from '../node/config'
import type { ChatView } from './chat-view'
import type { Chats } from './chats'
import type { Configuration } from './configuration'
import { reportingErrors } from './errors'
import { openFolders } from './workspace'

const HOUR_MS = 3_600_000

export type MemoryActions = Record<'openMemory' | 'dream' | 'distill', () => Promise<void>>

export function memoryActions(view: ChatView): MemoryActions {
  const send = (text: string): Promise<void> => view.compose().then(() => view.submit({ text }))
  return { openMemory, dream: () => send('/dream'), distill: () => send('/distill') }
}

async function openMemory(): Promise<void> {
  const root = openFolders()?.[0]
  const choices = [
    { scope: 'project', label: 'This project', description: 'Shared by its worktrees' },
    { scope: 'global', label: 'Every project', description: 'Your preferences' },
  ] as const
  const choice = root ? await vscode.window.showQuickPick(choices, { title: 'Open Memory' }) : choices[1]
  if (!choice) return
  const places = { tillerHome: tillerHome(process.env), userHome: homedir(), root: root ?? '' }
  const file = new MemoryFile(choice.scope, places)
  await file.create()
  await vscode.window.showTextDocument(vscode.Uri.file(file.location.path))
}

/** Each routine that is due gets a chat of its own, out of sight. */
export function runRoutines(configuration: Configuration, chats: Chats): vscode.Disposable {
  const check = reportingErrors(async () => {
    const { config, model } = configuration
    if (!config || !model || !vscode.workspace.isTrusted || !openFolders()) return
    for (const name of await new Progress(config.home, config.root).takeDue(config.settings))
      chats.create().send({ type: 'prompt', prompt: { text: `/${name}` } })
  })
  const timer = setInterval(check, HOUR_MS)
  return vscode.Disposable.from(configuration.onDidChange(check), { dispose: () => clearInterval(timer) })
}
