/** The slash commands that VS Code runs itself. The engine has others, and knows nothing of these. */
import { leadingName, nearestName } from '../features/skills/invocations'
import type { CommandInfo, Offer } from '../protocol/offer'
import type { SidebarAction } from '../protocol/sidebar'

export const SLASH_COMMANDS: (CommandInfo & { action: SidebarAction })[] = [
  { name: 'new', description: 'Start a new chat', action: 'newChat' },
  { name: 'sessions', description: 'Search, reopen, rename or delete earlier chats', action: 'history' },
  { name: 'diff', description: "Review Tiller's changes", action: 'diff' },
  { name: 'undo', description: 'Undo the last turn, after a preview', action: 'undoTurn' },
  { name: 'redo', description: 'Bring back what was last undone', action: 'redo' },
  { name: 'memory', description: 'Open what Tiller remembers, to read or edit', action: 'openMemory' },
  { name: 'model', description: 'Pick a model', action: 'pickModel' },
  { name: 'connect', description: 'Connect a provider', action: 'connect' },
  { name: 'settings', description: "Open Tiller's settings", action: 'settings' },
]

export const slashAction = (text: string): SidebarAction | undefined =>
  SLASH_COMMANDS.find(({ name }) => text.trim().toLowerCase() === `/${name}`)?.action

/** Throws if a message was probably meant as one of these commands, which the engine would say does not exist. */
export async function refuseNearMiss(text: string, offer: () => Promise<Offer>): Promise<void> {
  const name = leadingName(text)
  if (!name) return
  const { commands, skills } = await offer()
  const engines = [...commands, ...skills].map((each) => each.name)
  if (engines.includes(name)) return
  const nearest = await nearestName(name, [...engines, ...SLASH_COMMANDS.map((each) => each.name)])
  if (nearest === name) throw new Error(`Send /${name} with nothing after it.`)
  if (nearest && !engines.includes(nearest)) throw new Error(`There is no /${name}. Did you mean /${nearest}?`)
}
