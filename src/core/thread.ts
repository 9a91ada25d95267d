import type { Answer, Entry, Grant, Question } from '../protocol/entries'
import type { SessionEvent } from '../protocol/events'
import type { Limit } from './context/space'
import type { Conversation } from './conversation'
import type { Feature } from './feature'
import type { Log } from './log'
import type { Model } from './model'
import type { Policy } from './permissions'
import type { Role } from './role'
import type { Toolbox } from './toolbox'
import type { Workspace } from './workspace'

/** The parts that a session is assembled from. */
export interface Engine {
  workspace: Workspace
  log: Log
  toolbox: Toolbox
  features: Feature[]
  policy: Policy
  /** Stores what the user has allowed for good. The policy honours it once this resolves. */
  grant(grants: Grant[]): Promise<void>
  /** Asked at each step, so that the user can change model mid-chat. */
  model(): Model
  /** The role that a sub-agent is to have, with its policy and model. Throws if there is none of that name. */
  castAs(role: string): Pick<Engine, 'policy' | 'model'> & { role: Role }
  /** Removes Tiller's own keys from text on its way to the log or the model. */
  redact(text: string): string
  /** Nobody is there to answer a question. */
  unattended: boolean
}

type WithoutId<T> = T extends unknown ? Omit<T, 'id'> & { id?: string } : never
export type NewQuestion = WithoutId<Question>

/** One line of conversation with the model: the user's own, or a sub-agent's. */
export interface Thread extends Engine {
  conversation: Conversation
  /** The thread's own entries, read from the log. */
  history(): Entry[]
  /** For each model that has overflowed or truncated, how much it really takes. */
  limits: WeakMap<Model, Limit>
  /** Stores the event if it is an entry, folds it into the conversation, and broadcasts it. */
  emit(event: SessionEvent): void
  /** Rejects with the signal's reason. */
  ask(question: NewQuestion, signal: AbortSignal): Promise<Answer>
  /** Adds the messages that are waiting to steer the turn, and says whether there were any. */
  takeSteering(turn: Turn): Promise<boolean>
  isSubAgent: boolean
  /** The call that started the sub-agent. Its entries nest under that id. */
  startedBy?: string
  /** The user asked for this very call, so whatever would ask is allowed. */
  byUser?: boolean
  /** A sub-agent's, if it was given one. */
  role?: Role
}

export interface Turn extends Thread {
  signal: AbortSignal
}
