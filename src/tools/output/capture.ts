import type { Log, OutputFile } from '../../core/log'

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

  constructor(private readonly log: Pick<Log, 'createOutput'>) {}

  add(text: string): void {
    this.size += Buffer.byteLength(text)
    this.file?.write(text)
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
      this.file.write(this.start + this.rest.join(''))
    }
    return this.file.path
  }
}
