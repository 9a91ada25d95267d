/** With `share` set to `auto`, keeps the shared copy up to date. */
import { messageOf } from '../../core/text'
import type { Turn } from '../../core/thread'
import { type ShareHost, serverOf } from './host'
import { linkTo, ShareRecord } from './record'

export class AutoShare {
  /** Never rejects. */
  uploading: Promise<void> = Promise.resolve()
  private isWaiting = false
  private problem?: string
  private told?: string

  constructor(private readonly host: ShareHost) {}

  /** Never throws. */
  async afterTurn(turn: Turn): Promise<void> {
    const record = new ShareRecord(turn.log.folder)
    try {
      if (this.host.config().settings.share !== 'auto' || record.isStopped) return
      const server = serverOf(this.host.config())
      const copy = record.copyAt(server)
      if (!copy.announced) {
        const link = linkTo(record.write({ ...copy, announced: true }))
        const text = `This chat is shared after each turn, at ${link} (/unshare stops that).`
        turn.emit({ type: 'notice', level: 'info', text })
      }
      // One that is still waiting will take in this turn too.
      if (!this.isWaiting) this.uploading = this.uploading.then(() => this.update(record, turn))
      this.isWaiting = true
      // The command line is about to exit, so there is no later turn in which to tell of a failure.
      if (turn.unattended) await this.uploading
    } catch (error) {
      this.problem = messageOf(error)
    }
    this.tellProblem(turn)
  }

  /** The log can be written only during a turn, so a failure in the background waits for one. It is told once. */
  tellProblem(turn: Turn): void {
    if (this.problem && this.problem !== this.told)
      turn.emit({ type: 'notice', level: 'warning', text: `The shared copy was not updated. ${this.problem}` })
    this.told = this.problem
  }

  private async update(record: ShareRecord, turn: Turn): Promise<void> {
    const { host } = this
    this.isWaiting = false
    try {
      const [{ transcriptOf }, { upload }] = await Promise.all([import('../../node/transcript'), import('./client')])
      // Lets the turn end first.
      await new Promise(setImmediate)
      await record.exclusively(async () => {
        const copy = record.read()
        if (record.isStopped || copy?.server !== serverOf(host.config())) return
        const transcript = transcriptOf(turn.history(), host.env, turn.redact)
        const signal = turn.unattended ? turn.signal : undefined
        await upload(record, copy, transcript, await host.credentialFor(copy.server), signal)
      })
      this.problem = undefined
    } catch (error) {
      this.problem = messageOf(error)
    }
  }
}
