/** Commands that are running, and the `job` tool, which reads and stops those in the background. */
import { setTimeout as sleep } from 'node:timers/promises'
import * as z from 'zod/mini'
import type { Command } from '../core/shell'
import { formatSize, messageOf } from '../core/text'
import { type CallContext, defineTool, type Result, type Tool } from '../core/tool'
import type { ShellProcess } from '../core/workspace'
import { CommandOutput } from './output'

const MAX_OUTPUT_BYTES = 2_000_000_000
const LIVE_CHARACTERS = 4000
const LIVE_INTERVAL_MS = 50

export class Job {
  readonly process: ShellProcess
  /** Why Tiller ended it, if it did. */
  endedBy?: string
  code?: number
  private unread: CommandOutput
  private size = 0
  private live = ''
  private watcher?: CallContext
  private liveTimer?: NodeJS.Timeout

  constructor(
    private readonly command: Command,
    context: CallContext,
  ) {
    this.unread = new CommandOutput(command, context.log)
    this.process = context.workspace.shell.start(command.text, command.cwd, (text) =>
      this.receive(context.redact(text)),
    )
    this.process.exited.then(
      ({ code }) => Object.assign(this, { code }),
      (error) => Object.assign(this, { endedBy: messageOf(error) }),
    )
  }

  /** Streams the output to the call's step until the shell exits, the time is up, or the turn is stopped. */
  async watch(context: CallContext, seconds: number): Promise<void> {
    const done = new AbortController()
    const signal = AbortSignal.any([done.signal, context.signal])
    this.watcher = context
    try {
      await Promise.race([this.process.exited, sleep(seconds * 1000, undefined, { signal }).catch(() => undefined)])
    } finally {
      done.abort()
      clearTimeout(this.liveTimer)
      Object.assign(this, { watcher: undefined, liveTimer: undefined, live: '' })
    }
  }

  async end(reason: string): Promise<void> {
    this.endedBy ??= reason
    await this.process.kill()
  }

  /** The output since the last time, followed by the remarks. */
  report({ budget, log }: CallContext, remarks: (string | false | undefined)[]): Result {
    const { text, view } = this.unread.present(budget, Boolean(this.code || this.endedBy))
    this.unread = new CommandOutput(this.command, log)
    const notes = remarks.filter(Boolean).join(' ')
    return { text: [text, notes && `[${notes}]`].filter(Boolean).join('\n') || '[No output.]', view }
  }

  private receive(text: string): void {
    if (this.size > MAX_OUTPUT_BYTES) return
    this.size += Buffer.byteLength(text)
    if (this.size > MAX_OUTPUT_BYTES) void this.end(`Stopped: its output passed ${formatSize(MAX_OUTPUT_BYTES)}.`)
    try {
      this.unread.add(text)
    } catch (error) {
      void this.end(`Stopped: its output could not be saved (${messageOf(error)}).`)
    }
    if (!this.watcher) return
    this.live = (this.live + text).slice(-LIVE_CHARACTERS)
    this.liveTimer ??= setTimeout(() => {
      this.watcher?.emit({ type: 'output', callId: this.watcher.callId, delta: this.live })
      Object.assign(this, { liveTimer: undefined, live: '' })
    }, LIVE_INTERVAL_MS)
  }
}

/** A job's id is its place in the list, from 1. */
export function jobTool(jobs: Job[]): Tool {
  return defineTool({
    name: 'job',
    onDemand: true,
    description: "read a background job's new output, after up to `wait` seconds for its end, or stop it",
    schema: z.object({ id: z.coerce.number(), stop: z.optional(z.boolean()), wait: z.optional(z.coerce.number()) }),
    label: ({ id = 0, stop }) => ({
      action: stop ? 'stop' : 'read',
      subject: stop ? `job ${id}` : `the output of job ${id}`,
    }),

    prepare({ id, stop, wait = 0 }, context) {
      const job = jobs[id - 1]
      if (!job) throw new Error(`There is no job ${id}. Jobs end when the chat is closed.`)
      return {
        effects: { exclusive: stop },
        async run() {
          if (stop) await job.end('Stopped.')
          else if (wait > 0) await job.watch(context, Math.min(wait, 3600))
          return job.report(context, [
            job.process.isAlive() ? 'Still running.' : (job.endedBy ?? `Exit code ${job.code}.`),
          ])
        },
      }
    },
  })
}
