import * as vscode from 'vscode'
import { messageOf, oneLine, withoutControls } from '../core/text'
import type { Shell, ShellProcess } from '../core/workspace'

/** More than this in a burst would hold up every other message to the window. The step's own view has the rest. */
const BURST_CHARACTERS = 32_000
const BURST_MS = 50

const dim = (text: string): string => `\x1b[0;2m${text}\x1b[0m`

/** Shows commands and their output live in a terminal named Tiller. Ctrl+C there ends the command. */
export class CommandTerminal implements vscode.Disposable {
  private readonly written = new vscode.EventEmitter<string>()
  private terminal?: vscode.Terminal
  private isOpen = false
  private hasBeenShown = false
  private pending = ''
  private skipped = false
  private timer?: NodeJS.Timeout
  private latest?: ShellProcess

  mirror(shell: Shell): Shell {
    return {
      ...shell,
      start: (command, cwd, onOutput) => {
        const started = shell.start(command, cwd, (text) => {
          onOutput(text)
          this.write(text)
        })
        this.latest = started
        this.create()
        this.write(`\x1b[0;1m$ ${withoutControls(command)}\x1b[0m\n`)
        const fail = (reason: string): void => {
          // A background job ends under a later command, which must not take the blame.
          const whose = this.latest === started ? '' : ` (${oneLine(command, 60)})`
          this.write(`\n${dim(withoutControls(reason + whose))}\n\n`)
        }
        started.exited.then(
          ({ code }) => (code === 0 ? this.write('\n') : fail(`Exit code ${code}`)),
          (error) => fail(messageOf(error)),
        )
        return started
      },
    }
  }

  dispose(): void {
    clearTimeout(this.timer)
    this.terminal?.dispose()
    this.written.dispose()
  }

  private create(): void {
    const pty: vscode.Pseudoterminal = {
      onDidWrite: this.written.event,
      open: () => {
        this.isOpen = true
        this.flush()
      },
      close: () => Object.assign(this, { terminal: undefined, isOpen: false }),
      handleInput: (keys) => keys.includes('\x03') && void this.latest?.kill(),
    }
    this.terminal ??= vscode.window.createTerminal({ name: 'Tiller', pty, isTransient: true })
    // Once only: someone who closes the panel does not want it back at every command.
    if (!this.hasBeenShown) this.terminal.show(true)
    this.hasBeenShown = true
  }

  private write(text: string): void {
    this.skipped ||= this.pending.length + text.length > BURST_CHARACTERS
    this.pending = (this.pending + text).slice(-BURST_CHARACTERS)
    this.timer ??= setTimeout(() => this.flush(), BURST_MS)
  }

  private flush(): void {
    this.timer = undefined
    if (!this.isOpen) return
    const text = this.skipped ? `\n${dim('[output too fast to show]')}\n${this.pending}` : this.pending
    this.written.fire(text.replace(/\r?\n/g, '\r\n'))
    Object.assign(this, { pending: '', skipped: false })
  }
}
