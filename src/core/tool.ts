import type * as z from 'zod/mini'
import type { ResultEntry, WebHost } from '../protocol/entries'
import type { StepLabel, View } from '../protocol/steps'
import type { Rule } from './settings'
import type { Command } from './shell'
import type { Turn } from './thread'
import type { Workspace } from './workspace'

/** What a call would do. It decides permission, what undo must record, and whether the call may run beside others. */
export interface Effects {
  reads?: readonly string[]
  writes?: readonly string[]
  /** Files from which a search that is already allowed would show lines. */
  reveals?: readonly string[]
  command?: Command
  /** A skill to load, with the rules in its own header. */
  skill?: { name: string; rules: Rule[] }
  /** A tool of an MCP server, as `SERVER__TOOL`. `readOnly` is the server's own word. */
  mcp?: { name: string; readOnly: boolean }
  /** A request is to go to this host. */
  web?: WebHost
  /** A MEMORY.md is to change. */
  memory?: { path: string; isGlobal: boolean }
  /** Another agent is to be put to work. `warning` tells the user what it will be able to do. */
  harness?: { name: string; warning: string }
  /** Must run alone, although it declares no write or command itself. */
  exclusive?: boolean
}

export type Result = Omit<ResultEntry, 'type' | 'callId' | 'outcome'> & { outcome?: ResultEntry['outcome'] }

export interface Prepared {
  effects: Effects
  /** What to show the user who is asked for permission. */
  preview?(): Promise<View>
  run(): Promise<Result>
}

export interface CallContext extends Turn {
  callId: string
  /** The most bytes that a result may put in front of the model. */
  budget: number
}

export interface Tool<Args = unknown> {
  name: string
  description: string
  schema: z.ZodMiniType<Args>
  /** Reached through the `tool` dispatcher, so that it costs a line in each request instead of a schema. */
  onDemand?: boolean
  /** Whether and how it is listed is left to its feature's `specs`. */
  unlisted?: boolean
  /** Takes the calls to a name that no tool has, as `{ name, arguments }`. */
  standsFor?(name: string): boolean
  /** Kept from sub-agents. */
  mainThreadOnly?: boolean
  /** Also called while the arguments are streaming, with those that have arrived. */
  label(args: Partial<Args>, roots: Workspace['roots']): StepLabel
  /** The text to show while the arguments are streaming. */
  draft?(args: Partial<Args>): string | undefined
  /** Changes nothing and reads no file's content. A thrown error's message goes to the model, as one from `run` does. */
  prepare(args: Args, context: CallContext): Prepared | Promise<Prepared>
}

/** Infers the arguments from the schema. */
export const defineTool = <Args>(tool: Tool<Args>): Tool<Args> => tool
