/** The slash commands that a front end runs itself. The engine has others, which come with the offer. */
import { asMarkdown } from './markdown'
import type { CommandInfo, Offer } from './offer'

export interface Invocable extends CommandInfo {
  argumentHint?: string
}

const SHARED = [
  { name: 'help', description: 'List the commands, skills and workflows' },
  { name: 'new', description: 'Start a new chat' },
  { name: 'reset', description: 'The same as /new' },
  { name: 'sessions', description: 'Reopen an earlier chat' },
  { name: 'save', argumentHint: '[name]', description: 'Name this chat, to find it again' },
  { name: 'diff', description: "Review Tiller's changes" },
  { name: 'undo', description: 'Undo the last turn and its changes' },
  { name: 'redo', description: 'Bring back what was last undone' },
  { name: 'memory', description: 'See what Tiller remembers' },
  { name: 'model', argumentHint: '[name]', description: 'Pick a model' },
  { name: 'connect', description: 'Connect a provider' },
] as const

export const SIDEBAR_COMMANDS = [...SHARED, { name: 'settings', description: "Open Tiller's settings" }] as const

export const TERMINAL_COMMANDS = [
  ...SHARED,
  { name: 'quit', description: 'Leave. The chat is saved' },
  { name: 'exit', description: 'The same as /quit', unlisted: true },
] as const

/** The command that a message invokes. One that takes no argument must stand alone. */
export function findCommand<Command extends Invocable>(
  commands: readonly Command[],
  text: string,
): { name: Command['name']; argument: string } | undefined {
  const [, name = '', argument = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? []
  const command = commands.find((each) => each.name === name.toLowerCase())
  return command && (command.argumentHint || !argument) ? { name: command.name, argument } : undefined
}

/** All that can follow a slash, by kind. Of two with one name, the first counts. */
export function invocables(own: readonly Invocable[], offer: Offer): [kind: string, Invocable[]][] {
  const groups: [string, Invocable[]][] = [
    ['Commands', [...own, ...offer.commands]],
    ['Skills', offer.skills],
    ['Workflows', offer.workflows],
    ['Other agents', offer.harnesses],
  ]
  const seen = new Set<string>()
  const isNew = ({ name, unlisted }: Invocable): boolean => !unlisted && !seen.has(name) && Boolean(seen.add(name))
  return groups.map(([kind, all]): [string, Invocable[]] => [kind, all.filter(isNew)]).filter(([, all]) => all[0])
}

export const usageLine = ({ name, argumentHint }: Invocable): string => `/${name} ${argumentHint ?? ''}`.trim()

/** In Markdown, with the first sentence of each description. */
export function helpText(own: readonly Invocable[], offer: Offer): string {
  const row = (each: Invocable): string => {
    const [summary = ''] = each.description.split(/\.\s|\.$|\n/, 1)
    return `| **${asMarkdown(`/${each.name}`)}** ${asMarkdown(own.includes(each) ? (each.argumentHint ?? '') : '')} | ${asMarkdown(summary)} |`
  }
  return invocables(own, offer)
    .map(([kind, all]) => [`| ${kind} | |`, '|---|---|', ...all.map(row)].join('\n'))
    .join('\n\n')
}
