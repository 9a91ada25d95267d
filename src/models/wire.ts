import type { Message, ModelEvent, ModelRequest, Reply } from '../core/model'
import type { Dialect } from './dialect'
import { Failure } from './errors'
import type { Listener } from './http/stream'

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
}

export interface Settings {
  model: string
  temperature?: number
  maxTokens?: number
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

export type WireReply = Omit<Reply, 'replay'> & { replay?: unknown }

export function cutOff(): Failure {
  return new Failure('transient', 'The server closed the stream before the reply was complete.', { retry: true })
}

export function filtered(): Failure {
  return new Failure('rejected', "The provider's content filter stopped the reply.")
}
