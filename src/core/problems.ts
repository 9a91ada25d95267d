import type { Fix, Problem } from '../protocol/entries'
import { LogInUse } from './log'
import { ModelError, type ModelErrorKind } from './model'
import { messageOf } from './text'

const FIXES: Record<ModelErrorKind, Fix[]> = {
  auth: ['connect', 'retry'],
  quota: ['connect', 'retry'],
  unknownModel: ['pickModel', 'retry'],
  overflow: ['newChat', 'pickModel'],
  unreachable: ['retry', 'connect'],
  transient: ['retry', 'pickModel'],
  rejected: ['retry', 'pickModel'],
}

/** What to tell the user of an error, and which remedies to offer. */
export function problemOf(error: unknown): Problem {
  const message = messageOf(error)
  if (error instanceof ModelError) return { message, fixes: FIXES[error.kind] }
  return { message, fixes: error instanceof LogInUse ? ['newChat'] : ['retry'] }
}
