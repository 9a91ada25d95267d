import type { Rule } from './settings'

/** A way of working: a mode of the chat, or a kind of sub-agent. It can only narrow what the user allows. */
export interface Role {
  name: string
  description: string
  instructions: string
  model?: string
  /** The project wrote it, and so it may not move the chat to another provider. */
  isProjects?: boolean
  /** Why nothing may be changed, if that is so. Commands that only read may still run. */
  readOnly?: string
  /** The last that matches counts, and only if it asks or denies. */
  rules: Rule[]
}
