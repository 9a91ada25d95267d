/** The slash commands that a front end runs itself, apart from those for which the editor has its own controls. */
import { randomUUID } from 'node:crypto'
import type { AvailableCommand } from '@agentclientprotocol/sdk'
import { asMarkdown } from '../core/text'
import type { Workspace } from '../core/workspace'
import { helpText, type Invocable, TERMINAL_COMMANDS } from '../protocol/commands'
import { revealHidden } from '../protocol/hidden'
import type { Offer } from '../protocol/offer'
import type { TillerSession } from '../wiring'
import { describeUndoing, diffsOf, NO_CHANGES, undoOrRedo } from '../wiring/changes'
import type { Local } from '../wiring/local'
import type { Models } from '../wiring/models'
import { remembered } from '../wiring/remembered'
import type { Outbox } from './peer'
import { contentOf, revealed } from './views'

interface Host {
  session: TillerSession
  local: Local
  models: Models
  workspace: Workspace
  outbox: Outbox
}

const NAMES = ['help', 'save', 'diff', 'undo', 'redo', 'memory', 'model'] as const

type Name = (typeof NAMES)[number]

export const COMMANDS = TERMINAL_COMMANDS.flatMap((command) => {
  const name = NAMES.find((each) => each === command.name)
  return name ? { ...command, name } : []
})

export const RUN: Record<Name, (host: Host, argument: string) => unknown> = {
  help: async ({ session, outbox }) => outbox.say(helpText(COMMANDS, await session.offer())),
  save,
  diff,
  undo: (host) => undo(host, 'undo'),
  redo: (host) => undo(host, 'redo'),
  memory: async ({ local, workspace, outbox }) => outbox.say(await remembered(local.config, workspace)),
  model({ models, outbox }, name): void {
    if (name) models.choose(name)
    outbox.say(asMarkdown(`The model is ${models.name}.`))
  },
}

/** Unlisted commands are here too, since a client may refuse to send one that it has not been told of. */
export function commandsOf({ commands, skills, workflows, harnesses }: Offer): AvailableCommand[] {
  const all: Invocable[] = [...commands, ...skills, ...workflows, ...harnesses, ...COMMANDS]
  const byName = new Map(all.map((each) => [each.name, each]))
  return [...byName.values()].map((each) => ({
    name: each.name,
    description: each.description,
    input: takesNothing(each) ? undefined : { hint: each.argumentHint ?? '' },
  }))
}

const takesNothing = (command: Invocable): boolean => !command.argumentHint && COMMANDS.some((own) => own === command)

function save({ session, local: { store }, outbox }: Host, title: string): void {
  if (title) session.send({ type: 'rename', title })
  if (!store.has(session.id)) throw new Error('There is nothing to save yet.')
  outbox.say(asMarkdown(`Saved as "${store.title(session.id)}".`))
}

async function diff({ session, local, outbox }: Host): Promise<void> {
  const diffs = await diffsOf(session.undo, local.config.root)
  for (const { title, view } of diffs)
    outbox.send({
      ...{ sessionUpdate: 'tool_call', toolCallId: randomUUID(), kind: 'read', status: 'completed' },
      title: revealHidden(title),
      content: contentOf(view).map(revealed),
    })
  if (diffs.length === 0) outbox.say(NO_CHANGES)
}

async function undo({ session, local, outbox }: Host, verb: 'undo' | 'redo'): Promise<void> {
  const { done, caveats } = describeUndoing(await undoOrRedo(session.undo, verb), local.config.root)
  const [summary = '', ...files] = done.split('\n').map((line) => asMarkdown(line.trim()))
  outbox.say([summary, ...files.map((file) => `- ${file}`)].join('\n'))
  for (const caveat of caveats) outbox.say(asMarkdown(caveat))
}
