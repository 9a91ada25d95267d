/** What a front end can offer the user to choose or invoke. */

export interface ModeInfo {
  name: string
  description: string
  /** Used in place of the chosen model. */
  model?: string
}

export interface CommandInfo {
  /** Without the slash. */
  name: string
  description: string
  /** It can be typed, but is not suggested as a command. */
  unlisted?: boolean
}

export interface SkillInfo extends CommandInfo {
  argumentHint?: string
  origin: 'project' | 'user' | 'built-in'
  path: string
}

export interface HarnessInfo extends SkillInfo {
  title: string
}

export interface Offer {
  modes: ModeInfo[]
  commands: CommandInfo[]
  /** Those that the user may invoke. */
  skills: SkillInfo[]
  /** Each is invoked like a skill. */
  workflows: SkillInfo[]
  /** The other agents that work can be handed to. Each is invoked like a skill. */
  harnesses: HarnessInfo[]
  /** The files of skills, workflows, modes and sub-agents that could not be used. */
  skipped: { path: string; reason: string }[]
}
