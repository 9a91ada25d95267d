/** `/distill` drafts skills from work that recurs across chats. docs/distill.md describes it. */
import type { SlashCommand } from '../../../core/feature'
import type { SessionStore } from '../../../node/session-store'

export interface Existing {
  name: string
  description: string
  body?: string
  /** The model is never told of it. */
  isHidden?: boolean
}

export interface DistillHost {
  store: SessionStore
  /** Every skill and slash command there is, those that the user has denied included. */
  existing(): Promise<Existing[]>
}

export function distillCommand(host: DistillHost): SlashCommand {
  return {
    name: 'distill',
    description: 'Draft a skill from work that you repeat',
    async run(focus, turn): Promise<undefined> {
      const { distill } = await import('./run')
      await distill(host, focus, turn)
    },
  }
}
