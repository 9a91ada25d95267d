/** `/share` and `/unshare`, which publish a chat on the user's own server. docs/sharing.md describes them. */
import { type Feature, Refusal, type SlashCommand } from '../../core/feature'
import { messageOf } from '../../core/text'
import { AutoShare } from './auto'
import type { ShareHost } from './host'

export { ShareRecord } from './record'

export function shareFeature(host: ShareHost): Feature {
  const auto = new AutoShare(host)
  let hasChanged = false

  const command = (name: 'share' | 'unshare', description: string): SlashCommand => ({
    name,
    description,
    async run(argument, turn): Promise<undefined> {
      try {
        const { shareCommand, unshareCommand } = await import('./commands')
        await auto.uploading
        const text = await (name === 'share' ? shareCommand(host, argument, turn) : unshareCommand(argument, turn))
        turn.emit({ type: 'report', text })
        return undefined
      } catch (error) {
        // The command goes back to the user to send again, and the chat is as it was.
        throw new Refusal(messageOf(error))
      }
    },
  })

  return {
    commands: [
      command('share', 'Publish this chat on your share server, after a preview'),
      command('unshare', 'Delete the shared copy of this chat'),
    ],
    apply({ type }): void {
      hasChanged ||= type === 'user' || type === 'assistant'
    },
    async beforeTurn(turn): Promise<void> {
      hasChanged = false
      auto.tellProblem(turn)
    },
    async afterTurn(turn): Promise<void> {
      if (hasChanged && !turn.isSubAgent) await auto.afterTurn(turn)
    },
    close: () => auto.uploading,
  }
}
