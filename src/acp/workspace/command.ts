/** One command in a terminal of the client's. */
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../core/text'
import type { ShellProcess } from '../../core/workspace'
import type { ProcessGroups } from '../../node/process-groups'
import type { Peer } from '../peer'
import type { Report } from './report'

const SLOWEST_POLL_MS = 50
/** How long to wait for the last output when a background process keeps the terminal open. */
const DRAIN_MS = 200
const KILLED = 143

interface Parts {
  peer: Peer
  groups: ProcessGroups
  report: Report
  /** The terminal's id, once the client has made it. */
  created: Promise<string>
  onOutput(text: string): void
}

export class TerminalCommand implements ShellProcess {
  readonly exited: ShellProcess['exited']
  /** Resolves when nothing of it is left. */
  readonly ended: Promise<void>
  private terminal: 'requested' | 'open' | 'closed' = 'requested'
  private refusal?: Error
  private group?: number
  private isKilled = false

  constructor(private readonly parts: Parts) {
    void this.watchTerminal()
    this.exited = this.untilExit()
    this.ended = this.exited
      .then(() => this.follow(() => this.isKilled || !this.isGroupAlive()))
      .catch(() => undefined)
      .then(() => this.release())
  }

  isAlive(): boolean {
    return this.group === undefined ? this.terminal !== 'closed' && !this.isKilled : this.isGroupAlive()
  }

  kill(): Promise<void> {
    this.isKilled = true
    return this.ended
  }

  private async watchTerminal(): Promise<void> {
    const { client, sessionId } = this.parts.peer
    try {
      const terminalId = await this.parts.created
      this.terminal = 'open'
      await client.request('terminal/wait_for_exit', { sessionId, terminalId })
    } catch (error) {
      if (this.terminal === 'requested')
        this.refusal = new Error(`The editor did not start the command: ${messageOf(error)}`)
    }
    this.terminal = 'closed'
  }

  private async untilExit(): ShellProcess['exited'] {
    const { report } = this.parts
    // In an open terminal, the command can be stopped only once its group is known.
    const isOver = (): boolean =>
      this.terminal === 'closed' || (this.isKilled && (this.terminal === 'requested' || this.group !== undefined))
    await this.follow(() => isOver() || report.line('code') !== undefined)
    const deadline = Date.now() + DRAIN_MS
    await this.follow(() => isOver() || Date.now() > deadline)
    if (this.refusal) throw this.refusal
    const code = report.line('code')
    if (code) return { code: Number(code), cwd: report.line('cwd') }
    // It was stopped, by Tiller or by the user in the editor.
    await this.killGroup()
    return { code: KILLED }
  }

  /** Passes the output on, looking less often while there is none. */
  private async follow(isDone: () => boolean): Promise<void> {
    for (let ms = 1; !isDone(); ms = this.look() ? 1 : Math.min(ms + 1, SLOWEST_POLL_MS)) await sleep(ms)
    this.look()
  }

  private look(): boolean {
    const { report, groups, onOutput } = this.parts
    const pid = this.group === undefined && Number(report.line('group'))
    if (pid) {
      // From here on it is ended like a process of Tiller's own, also if Tiller dies.
      groups.adopt(pid)
      this.group = pid
    }
    const text = report.output()
    if (text) onOutput(text)
    return text !== ''
  }

  private isGroupAlive(): boolean {
    return this.group !== undefined && this.parts.groups.isAlive(this.group)
  }

  private async killGroup(): Promise<void> {
    if (this.group !== undefined) await this.parts.groups.kill(this.group)
  }

  /** Releasing a terminal kills what runs in it, so it comes last. A client that does not answer holds nothing up. */
  private async release(): Promise<void> {
    const { peer, report, created } = this.parts
    const { client, sessionId } = peer
    await this.killGroup()
    report.remove()
    created.then((terminalId) => client.request('terminal/release', { sessionId, terminalId })).catch(() => undefined)
  }
}
