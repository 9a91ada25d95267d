import type { Shell } from '../workspace'

export interface Command {
  text: string
  cwd: string
  readOnly: boolean
}

export async function parseCommand(text: string, cwd: string, _syntax: Shell['syntax']): Promise<Command> {
  return { text, cwd, readOnly: false }
}
