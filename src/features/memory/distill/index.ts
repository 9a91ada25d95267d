import type { SlashCommand } from '../../../core/feature'
import type { SessionStore } from '../../../node/session-store'

export interface DistillHost {
  store: SessionStore
  /** Every skill and slash command there is, those that the user has denied included. */
  existing(): Promise<{ name: string; description: string; body?: string }[]>
}

export function distillCommand(_host: DistillHost): SlashCommand {
  return { name: 'distill', description: 'Draft a skill from work that you repeat', run: async () => undefined }
}
