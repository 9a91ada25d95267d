/** `tiller` with no prompt. */
import { constants } from 'node:os'
import { version } from '../../../package.json'
import { revealHidden } from '../../protocol/hidden'
import type { Unapproved } from '../../wiring/env-files'
import { reportTrouble } from '../../wiring/trouble'
import { logOf, setMode } from '../chat'
import type { Flags } from '../options'
import { printAside } from '../print'
import { openProject } from '../project'
import { bold, dim } from '../render/style'
import { indented, linesOf } from '../render/views'
import { logToResume } from './commands'
import { connect } from './connect'
import { heading, Menus } from './menus'
import { Repl } from './repl'
import { type Press, Terminal } from './terminal'
import { Transcript } from './transcript'

export async function runRepl(flags: Flags): Promise<number> {
  let repl: Repl | undefined
  /** Typed before there was a chat to take it. */
  const early: Press[] = []
  let quit = (code: number): void => process.exit(code)

  function onPress(press: Press): void {
    if (press.name === 'end-of-input') quit(0)
    else if (repl) repl.press(press)
    else if (press.name === 'ctrl+c') quit(130)
    else if (!menus.press(press)) early.push(press)
    terminal.refresh()
  }

  const terminal = new Terminal(onPress, () => (repl ? repl.frame() : menus.render()))
  const menus = new Menus(terminal, {
    isDrafting: () => Boolean(repl?.composer.text),
    giveBack: (text) => repl?.composer.giveBack(text),
    quit: () => quit(0),
  })
  const transcript = new Transcript(terminal)
  const warn = (line: string): void => transcript.aside(line, 'warning')
  process.on('SIGINT', () => onPress({ name: 'ctrl+c' }))
  for (const signal of ['SIGTERM', 'SIGHUP', 'SIGQUIT'] as const)
    process.on(signal, () => quit(128 + constants.signals[signal]))
  // The terminal has gone, or the reader of a pipe.
  for (const stream of [process.stdin, process.stdout]) stream.on('error', () => quit(1))

  terminal.open()
  try {
    terminal.print([
      `${bold('Tiller')} ${dim(`${version} · ${revealHidden(process.cwd())}`)}`,
      dim('/help lists commands and keys. Tab switches the mode.'),
    ])
    const local = await openProject(flags, { warn, approves: (each) => askToApprove(menus, each) })
    const resumed = flags.resume === undefined ? undefined : logOf(local, flags.resume).id
    reportTrouble(local.hub, warn)
    const ended = new Promise<number>((resolve) => {
      quit = resolve
    })
    const chat = new Repl(local, terminal, transcript, menus, () => quit(0))
    try {
      repl = chat
      const starting = start(chat, flags, resumed)
      chat.inOrder(() => starting.catch(() => undefined))
      for (const press of early) onPress(press)
      return await Promise.race([ended, starting.then(() => ended)])
    } finally {
      terminal.close()
      await Promise.all([chat.close(), local.close()])
      if (chat.session.conversation.items.length > 0) printAside(`\nTo come back: tiller -r ${chat.session.id}`)
    }
  } finally {
    terminal.close()
  }
}

/** Rejects only for wrong usage. */
async function start(repl: Repl, { mode }: Flags, id?: string): Promise<void> {
  const log = id && (await logToResume(repl, id))
  if (log) await repl.switchTo(log)
  await setMode(repl.session, mode)
  const missing = repl.local.models.missing()
  if (!missing) return
  repl.transcript.aside(missing.message)
  repl.inOrder(() => connect(repl))
}

async function askToApprove(menus: Menus, { source, detail }: Unapproved): Promise<boolean> {
  const answer = await menus.ask({
    lines: [
      ...heading(`Use ${source}?`),
      dim('It comes with the project, so approve it only if you trust that.'),
      '',
      ...indented(linesOf(detail)),
      '',
    ],
    options: [
      { word: 'yes', needsWholeWord: true, label: 'Approve it, until it changes', value: true },
      { word: 'no', label: 'Go on without it', value: false },
    ],
    isUnasked: true,
  })
  return answer === true
}
