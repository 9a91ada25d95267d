import type { Log, OutputFile } from '../../core/log'
import { messageOf } from '../../core/text'

/** How much of each end stays in memory. */
const KEPT = 256 * 1024

/** Collects a command's output in bounded memory, with the whole of it in a file once that is needed. */
export class Capture {
  private size = 0
  private start = ''
  private rest: string[] = []
  private restLength = 0
  private dropped = false
  private file?: OutputFile
  /** Why the file stops short, if it does. */
  failure?: string

  constructor(private readonly log: Pick<Log, 'createOutput'>) {}

  add(text: string): void {
    this.size += Buffer.byteLength(text)
    this.write(text)
    if (this.start.length < KEPT) {
      this.start += text
      return
    }
    this.rest.push(text)
    this.restLength += text.length
    while (this.restLength - (this.rest[0]?.length ?? 0) > KEPT) {
      this.save()
      this.restLength -= this.rest.shift()?.length ?? 0
      this.dropped = true
    }
  }

  /** Everything, unless there was too much to keep in memory. */
  private whole(): string | undefined {
    return this.dropped ? undefined : this.start + this.rest.join('')
  }

  ends(): { start: string; end: string; size: number } {
    const whole = this.whole()
    return { start: whole ?? this.start, end: whole ?? this.rest.join(''), size: this.size }
  }

  /** Gives the path of a file that has all the output so far, and will get the rest. */
  save(): string {
    if (!this.file) {
      this.file = this.log.createOutput()
      this.write(this.start + this.rest.join(''))
    }
    return this.file.path
  }

  /** It runs in a stream's handler, where throwing would end the process. */
  private write(text: string): void {
    try {
      if (!this.failure) this.file?.write(text)
    } catch (error) {
      this.failure = messageOf(error)
    }
  }
}
