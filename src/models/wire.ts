import type { Message, ModelEvent, ModelRequest, Reply } from '../core/model'
import type { Effort } from '../core/settings/models'
import type { Reported } from './cost'
import type { Adaptation, Dialect, Sent } from './dialect'
import { Failure } from './errors'
import type { Listener } from './http/stream'
import type { Preset } from './presets'

/** A wire format: how a request is written, and how its reply is read. */
export interface Wire {
  path: string
  /** Everything in the body but the conversation. */
  parameters(request: ModelRequest, settings: Settings, dialect: Dialect): Record<string, unknown>
  /** The field that holds the conversation. */
  conversation: string
  /** The items that come before the first message. */
  opening(request: ModelRequest): object[]
  /** `replay` is what this wire's reader returned with the message, if the same model is being asked again. */
  translate(message: Message, replay: unknown, dialect: Dialect): Translation
  read(request: ModelRequest, onEvent: (event: ModelEvent) => void): Reader
  /** Parameters that are never left out. */
  required?: string[]
  /** For complaints that only this API has. */
  adapt?(dialect: Dialect, complaint: string, sent: Sent): Adaptation | undefined
  /** Puts the messages together, where they do not simply follow each other. Each item of the result follows a comma. */
  arrange?(parts: Part[], request: ModelRequest): Buffer[]
}

/** A message's encoded items, each after a comma. */
export interface Part {
  role: Message['role']
  items: Buffer
}

export interface Settings {
  model: string
  temperature?: number
  maxTokens?: number
  effort?: Effort
  /** The preset whose own parameters the server takes. */
  like?: Preset
}

export interface Translation {
  items: object[]
  /** Items that must wait until every call of the step has its result. */
  afterResults?: object[]
}

export interface Reader extends Listener {
  /** Throws if the reply is incomplete. */
  finish(): WireReply
}

export type WireReply = Omit<Reply, 'replay' | 'usage'> & { replay?: unknown; usage?: Reported }

export function cutOff(): Failure {
  return new Failure('transient', 'The server closed the stream before the reply was complete.', { retry: true })
}

export function filtered(): Failure {
  return new Failure('rejected', "The provider's content filter stopped the reply.")
}
