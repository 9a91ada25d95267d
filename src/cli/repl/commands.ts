/** What the front end's own slash commands do in a terminal. */
import type { Log } from '../../core/log'
import { oneLine } from '../../core/text'
import { minuteOf } from '../../node/history/time'
import { helpText, TERMINAL_COMMANDS } from '../../protocol/commands'
import { describeUndoing, diffsOf, NO_CHANGES, type Undoing, undoOrRedo } from '../../wiring/changes'
import { remembered } from '../../wiring/remembered'
import { indented, renderView } from '../render/views'
import { connect, pickModel, useModel } from './connect'
import { heading } from './menus'
import type { Repl } from './repl'

const MOST_CHATS = 20

const KEYS = `| Keys | |
|---|---|
| **Enter** | Send. During a turn it queues, and Enter again steers |
| **Alt+Enter** | A new line, as is Enter after a space and a backslash |
| **Tab** | Complete a / or an @. On an empty line, switch the mode |
| **Up**, **Down** | Earlier messages |
| **Esc** | Stop the turn |
| **Ctrl+C** | Stop the turn, or clear the line, or leave |`

type Name = (typeof TERMINAL_COMMANDS)[number]['name']

export const COMMANDS: Record<Name, (repl: Repl, argument: string) => unknown> = {
  help: async ({ session, transcript }) =>
    transcript.report(`${helpText(TERMINAL_COMMANDS, await session.offer())}\n\n${KEYS}`),
  new: startOver,
  reset: startOver,
  sessions,
  save,
  diff,
  undo: async (repl) => tellUndoing(repl, await undoOrRedo(repl.session.undo, 'undo')),
  redo: async (repl) => tellUndoing(repl, await undoOrRedo(repl.session.undo, 'redo')),
  memory: async ({ local, workspace, transcript }) => transcript.report(await remembered(local.config, workspace)),
  model: (repl, name) => (name ? useModel(repl, name) : pickModel(repl)),
  connect,
  quit: (repl) => repl.quit(),
  exit: (repl) => repl.quit(),
}

async function startOver(repl: Repl): Promise<void> {
  await repl.switchTo(repl.local.store.create())
  repl.transcript.aside('This is a new chat. /sessions has the earlier ones.')
}

async function sessions(repl: Repl): Promise<void> {
  const { store } = repl.local
  const all = store.list()
  if (all.length === 0) return repl.transcript.aside('This folder has no chats yet.')
  const id = await repl.menus.ask({
    lines: heading('Reopen a chat'),
    options: all.slice(0, MOST_CHATS).map(({ id, title, updatedAt }) => ({
      label: `${minuteOf(updatedAt)}  ${oneLine(title, 50)}${id === repl.session.id ? ' (this one)' : ''}`,
      value: id,
    })),
    other: {
      hint: 'or type its id, or part of its title',
      value: (text) =>
        store.has(text)
          ? text
          : (all.find(({ title }) => title.toLowerCase().includes(text.toLowerCase()))?.id ?? text),
    },
  })
  const log = id && id !== repl.session.id && (await logToResume(repl, id))
  if (log) await repl.switchTo(log)
}

/** Gives nothing if the chat is running elsewhere, and the user does not fork it. */
export async function logToResume(repl: Repl, id: string): Promise<Log | undefined> {
  const {
    local: { store },
    menus,
    session,
    transcript,
  } = repl
  if (!store.isInUse(id)) return store.open(id)
  const fork = { word: 'fork', label: 'Fork it, and go on here from its last finished turn', value: 'fork' }
  let choice = await menus.ask({
    lines: heading('That chat is running in another window or terminal.'),
    options: [{ word: 'read', label: 'Show it, read-only', value: 'read' }, fork],
  })
  if (choice === 'read') {
    transcript.replay(store.open(id).read())
    choice = await menus.ask({
      lines: heading('That is the chat so far, read-only. To reply to it, fork it.'),
      options: [fork, { word: 'leave', label: 'Leave it', value: 'leave' }],
    })
  }
  if (choice === 'fork') return store.fork(id)
  const here = store.has(session.id) ? `You are back in "${store.title(session.id)}"` : 'This is a new chat'
  if (id !== session.id) transcript.aside(`${here}, which knows nothing of that one.`, 'warning')
  return undefined
}

function save({ session, local: { store }, transcript }: Repl, title: string): void {
  if (title) session.send({ type: 'rename', title })
  if (!store.has(session.id)) throw new Error('There is nothing to save yet.')
  transcript.aside(`Saved as "${store.title(session.id)}". To come back: tiller -r ${session.id}`)
}

async function diff({ session: { undo }, local, transcript }: Repl): Promise<void> {
  const diffs = await diffsOf(undo, local.config.root)
  for (const { title, view } of diffs) transcript.print([...heading(title), ...indented(view ? renderView(view) : [])])
  if (diffs.length === 0) transcript.aside(NO_CHANGES)
}

export function tellUndoing({ local, transcript }: Repl, undoing: Undoing): void {
  const { done, caveats } = describeUndoing(undoing, local.config.root)
  transcript.aside(done)
  for (const caveat of caveats) transcript.aside(caveat, 'warning')
}
