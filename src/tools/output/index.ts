/** What the model and the user are shown of a command's output. See docs/command-output.md. */
import type { Log } from '../../core/log'
import type { Command } from '../../core/shell'
import { bothEnds } from '../../core/text'
import type { View } from '../../protocol/steps'
import { Capture } from './capture'
import { Digest } from './digest'
import { MODEL_BYTES } from './excerpt'
import { purposeOf, readsFile } from './purpose'
import { Screen } from './screen'

const VIEW_BYTES = 64_000

/** Takes a stream of any size, in bounded memory, and is presented once. */
export class CommandOutput {
  private readonly screen: Screen
  private readonly capture: Capture
  private readonly digest: Digest

  constructor(
    private readonly command: Command,
    log: Pick<Log, 'createOutput'>,
  ) {
    this.capture = new Capture(log)
    const purpose = purposeOf(command)
    this.screen = new Screen((purpose === 'data' || purpose === 'mixed') && readsFile(command))
    this.digest = new Digest(purpose)
  }

  add(chunk: string): void {
    this.keep(this.screen.write(chunk))
  }

  present(budget: number, failed: boolean): { text: string; view: View } {
    this.keep(this.screen.end())
    const ends = this.capture.ends()
    const save = (): string => this.capture.save()
    const within = (bytes: number): string =>
      (ends.size <= bytes ? ends.start : bothEnds(ends, bytes, save())).trimEnd()
    const bytes = Math.min(budget, MODEL_BYTES)
    const file = ends.size > VIEW_BYTES ? save() : undefined
    // In what was only read, and read without trouble, the word "error" is content like any other.
    const digested = this.command.readOnly && !failed ? undefined : this.digest.finish(ends.size, bytes, save)
    const text = digested ?? within(bytes)
    const { failure } = this.capture
    const warning = failure ? `\n[Only the start of the output could be saved: ${failure}]` : ''
    return {
      text: text + warning,
      view: { type: 'terminal', command: this.command.text, output: within(VIEW_BYTES) + warning, file },
    }
  }

  private keep(text: string): void {
    if (!text) return
    this.capture.add(text)
    this.digest.add(text)
  }
}
