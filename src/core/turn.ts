/** What a message of the user's sets off: a slash command, or the loop. */
import type { QueuedPrompt } from '../protocol/entries'
import { withinBudget } from './calls'
import { measureSpace } from './context/space'
import type { SlashCommand } from './feature'
import { runLoop } from './loop'
import { freezePrefix } from './prefix'
import type { Turn } from './thread'
import { resultBudget } from './tokens'

/** Without a prompt, it carries on from where the last turn stopped. */
export async function takeTurn(turn: Turn, prompt: QueuedPrompt | undefined): Promise<void> {
  await freezePrefix(turn)
  const invoked = prompt && invocation(turn, prompt.text)
  if (invoked) {
    turn.emit({ type: 'unqueued', id: prompt.id })
    await invoked.command.run(invoked.argument, turn)
    return
  }
  if (prompt) await addPrompt(turn, prompt)
  else if (turn.conversation.items.at(-1)?.kind === 'reply') turn.emit({ type: 'note', text: 'Continue.' })
  await runLoop(turn)
}

/** Adds the queued messages that are meant for the running turn. A slash command waits for its end. */
export async function steer(turn: Turn, queue: QueuedPrompt[]): Promise<boolean> {
  const steering = queue.filter((prompt) => prompt.steer && !invocation(turn, prompt.text))
  for (const prompt of steering) await addPrompt(turn, prompt)
  return steering.length > 0
}

/** Anything else that starts with a slash, such as a path, is an ordinary message. */
function invocation({ features }: Turn, text: string): { command: SlashCommand; argument: string } | undefined {
  const [, name = '', argument = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? []
  const command = features.flatMap(({ commands = [] }) => commands).find((each) => each.name === name.toLowerCase())
  return command && { command, argument }
}

async function addPrompt(turn: Turn, { id, text, attachments: given = [] }: QueuedPrompt): Promise<void> {
  const found = [...given]
  for (const feature of turn.features)
    found.push(...((await feature.attach?.({ text, attachments: found }, turn)) ?? []))
  if (found.length === 0) {
    turn.emit({ type: 'user', id, text })
    return
  }
  const limits = { ...turn, budget: resultBudget((await measureSpace(turn)).room, found.length) }
  const attachments = found.map((attachment) => {
    const content = attachment.text && withinBudget(limits, attachment.text)
    return content === attachment.text ? attachment : { ...attachment, text: content, memo: undefined }
  })
  turn.emit({ type: 'user', id, text, attachments })
}
