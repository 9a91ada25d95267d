/** What a message of the user's sets off: a slash command, or the loop. */
import type { Attachment, QueuedPrompt } from '../protocol/entries'
import { withinBudget } from './calls'
import { whyTooLarge } from './context'
import { measureSpace } from './context/space'
import { promptText } from './conversation'
import { Refusal, type SlashCommand } from './feature'
import { runLoop } from './loop'
import { authorize, Denied } from './permissions'
import { freezePrefix } from './prefix'
import type { Turn } from './thread'
import { requestTokens, resultBudget } from './tokens'

/** A retry carries on from where the last turn stopped. With a wake, a feature has a note for the model. */
export type Trigger = QueuedPrompt | 'retry' | 'wake'

export const promptOf = (trigger: Trigger): QueuedPrompt | undefined =>
  typeof trigger === 'string' ? undefined : trigger

export async function takeTurn(turn: Turn, trigger: Trigger): Promise<void> {
  const prompt = promptOf(trigger)
  for (const feature of turn.features) await feature.beforeTurn?.(turn, prompt)
  await freezePrefix(turn)
  for (const feature of trigger === 'retry' ? turn.features : []) {
    const retrying = feature.retry?.(turn)
    if (retrying) return retrying
  }
  const invoked = prompt && invocation(turn, prompt)
  // A command that a crash cuts short must not start again by itself.
  if (invoked) turn.emit({ type: 'unqueued', id: prompt.id })
  const text = invoked ? await invoked.command.run(invoked.argument, turn, prompt) : prompt?.text
  if (invoked && text === undefined) return
  if (prompt && text !== undefined) await addPrompt(turn, { ...prompt, text })
  await runLoop(turn)
}

/** Adds the queued messages that are meant for the running turn. A slash command waits for its end. */
export async function steer(turn: Turn, queue: QueuedPrompt[]): Promise<boolean> {
  const steering = queue.filter((prompt) => prompt.steer && !invocation(turn, prompt))
  let added = false
  for (const prompt of steering) {
    try {
      await addPrompt(turn, prompt)
      added = true
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      // The running turn goes on. The message is refused, and returned, when its own turn comes.
      turn.emit({ type: 'queued', prompt: { ...prompt, steer: false } })
    }
  }
  return added
}

/** Anything else that starts with a slash, such as a path, is an ordinary message. */
function invocation(
  { features }: Turn,
  { text, byAgent }: QueuedPrompt,
): { command: SlashCommand; argument: string } | undefined {
  if (byAgent) return undefined
  const [, name = '', argument = ''] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? []
  const command = features.flatMap(({ commands = [] }) => commands).find((each) => each.name === name.toLowerCase())
  return command && { command, argument }
}

async function addPrompt(turn: Turn, { id, text, byAgent, attachments: given = [] }: QueuedPrompt): Promise<void> {
  const found: Attachment[] = []
  for (const attachment of given) if (await maySend(turn, attachment)) found.push(attachment)
  for (const feature of turn.features)
    found.push(...((await feature.attach?.({ text, byAgent, attachments: found }, turn)) ?? []))
  const attachments = found.length > 0 ? await withinRoom(turn, found) : undefined

  // Once added, a message that can never fit would push the whole chat out of the context.
  const alone = [{ role: 'user' as const, text: promptText(text, attachments ?? []) }]
  const tooLarge = await whyTooLarge(turn, requestTokens({ ...turn.conversation.request, messages: alone }))
  if (tooLarge) throw new Refusal(tooLarge)
  turn.emit({ type: 'user', id, text, attachments })
  for (const feature of turn.features) feature.afterPrompt?.(turn)
}

/** A selection comes from a file, and the rules for that file hold for it. */
async function maySend(turn: Turn, { label, location }: Attachment): Promise<boolean> {
  try {
    if (location)
      await authorize(turn, { action: 'read', subject: label, location }, { effects: { reveals: [location.path] } })
    return true
  } catch (error) {
    if (!(error instanceof Denied)) throw error
    turn.emit({
      type: 'notice',
      level: 'warning',
      text: `${label} was not attached, since Tiller may not read that file.`,
    })
    return false
  }
}

async function withinRoom(turn: Turn, attachments: Attachment[]): Promise<Attachment[]> {
  const limits = { ...turn, budget: resultBudget((await measureSpace(turn)).room, attachments.length) }
  return attachments.map((attachment) => {
    const text = attachment.text && withinBudget(limits, attachment.text)
    return text === attachment.text ? attachment : { ...attachment, text, memo: undefined }
  })
}
