/** The private folder in which a command in the client's terminal leaves its output, group, exit code and last folder. */
import { closeSync, constants, existsSync, mkdtempSync, openSync, readFileSync, readSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { StringDecoder } from 'node:string_decoder'
import { hasCode } from '../../core/text'

/**
 * Runs its arguments, unless the folder has gone. `set -m` gives them a process group of their own.
 * The output goes through a named pipe, so that a flood waits for Tiller instead of filling the disk.
 */
export const WRAPPER = [
  'report=$TILLER_REPORT',
  'mkfifo "$report/output" || exit',
  'unset $TILLER_HIDDEN TILLER_HIDDEN TILLER_REPORT',
  'set -m',
  '{ { "$@" </dev/null 2>&1; echo $? >"$report/code"; } | tee "$report/output"; } & set +m',
  'echo $! >"$report/group" || kill -- -$!',
  'wait 2>/dev/null',
  'read -r code 2>/dev/null <"$report/code"',
  '[ -n "$code" ] && exit "$code" || exit 143',
].join('; ')

/** As much as a pipe can hold. */
const PIPE_BYTES = 1 << 20

export class Report {
  private readonly path = mkdtempSync(join(tmpdir(), 'tiller-terminal-'))
  private readonly decoder = new StringDecoder()
  private readonly buffer = Buffer.allocUnsafe(PIPE_BYTES)
  private pipe?: number
  readonly variables = { TILLER_REPORT: this.path, TILLER_CWD: join(this.path, 'cwd') }

  /** What has arrived since the last time. */
  output(): string {
    try {
      this.pipe ??= openSync(join(this.path, 'output'), constants.O_RDONLY | constants.O_NONBLOCK)
      return this.decoder.write(this.buffer.subarray(0, readSync(this.pipe, this.buffer)))
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'EAGAIN')) return ''
      throw error
    }
  }

  /** Gives nothing until it has been written whole. */
  line(name: 'group' | 'code' | 'cwd'): string | undefined {
    const file = join(this.path, name)
    const text = existsSync(file) ? readFileSync(file, 'utf8') : ''
    return text.endsWith('\n') ? text.slice(0, -1) : undefined
  }

  remove(): void {
    if (this.pipe !== undefined) closeSync(this.pipe)
    rmSync(this.path, { recursive: true, force: true, maxRetries: 3 })
  }
}
