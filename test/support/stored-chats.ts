/** Writes chats straight to a store, as the entries that a session would have logged. */
import { SessionStore } from '../../src/node/session-store'
import { tempProject } from './files'

export const storeOf = ({ home, root } = tempProject()) => new SessionStore(home, [root])

export const said = (text) => [
  { type: 'queued', prompt: { id: 'message', text, steer: false } },
  { type: 'user', id: 'message', text },
]

export const replied = (text, calls = []) => ({ type: 'assistant', model: 'model', text, calls })

export const callOf = (id, name, args, label) => ({ id, name, arguments: JSON.stringify(args), label })

export const resultOf = (callId, text, rest = {}) => ({ type: 'result', callId, outcome: 'ok', text, ...rest })

export const ran = (command, output, id = 'call') => [
  replied('', [callOf(id, 'bash', { command }, { action: 'run', subject: command })]),
  resultOf(id, output, { view: { type: 'terminal', command, output } }),
]

/** Adds to a chat, or makes one, and gives its log. */
export function write(store, entries, log = store.create()) {
  log.claim()
  log.readNew()
  for (const entry of entries.flat()) log.append(entry)
  log.release()
  return log
}
