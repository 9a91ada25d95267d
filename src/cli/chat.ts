/** What `--resume` and `--mode` mean. */
import type { Log } from '../core/log'
import type { TillerSession } from '../wiring'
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
  if (!name) return
  const mode = name.toLowerCase()
  const modes = (await session.offer()).modes.map((each) => each.name)
  if (!modes.includes(mode)) throw new UsageError(`There is no mode "${mode}". Choose one of: ${modes.join(', ')}.`)
  session.send({ type: 'configure', mode })
}
