/** What `--resume` and `--mode` mean. */
import type { Log } from '../core/log'
import type { TillerSession } from '../wiring'
import { switchMode } from '../wiring/driving'
import type { Local } from '../wiring/local'
import { UsageError } from './options'

/** A new chat's, or that of the chat with this id or name. */
export function logOf({ store }: Local, wanted?: string): Log {
  if (wanted === undefined) return store.create()
  const id = store.has(wanted) ? wanted : store.list().find(({ title }) => title === wanted)?.id
  if (!id)
    throw new UsageError(`There is no chat "${wanted}" for this folder. "tiller sessions" lists those there are.`)
  return store.open(id)
}

export async function setMode(session: TillerSession, name?: string): Promise<void> {
  if (name) switchMode(session, await session.offer(), name, (why) => new UsageError(why))
}
