import * as z from 'zod/mini'
import { shortPath } from '../core/paths'
import { parseCommand } from '../core/shell'
import { formatSeconds, oneLine } from '../core/text'
import { type CallContext, defineTool, type Result, type Tool } from '../core/tool'
import { Job } from './jobs'

const DEFAULT_TIMEOUT_SECONDS = 120
const MAX_TIMEOUT_SECONDS = 24 * 3600
/** Long enough for a background command that cannot start to say so in its first result. */
const START_UP_SECONDS = 0.5

export function bashTool(jobs: Job[]): Tool {
  return defineTool({
    name: 'bash',
    description:
      'Run a shell command, without stdin. The working directory persists. ' +
      `timeout is in seconds (default ${DEFAULT_TIMEOUT_SECONDS}). Use background for servers and watchers.`,
    schema: z.object({
      command: z.string(),
      timeout: z.optional(z.coerce.number()),
      background: z.optional(z.boolean()),
    }),
    label: ({ command = '' }) => ({ action: 'run', subject: oneLine(command, 200) }),

    async prepare({ command, timeout, background = false }, context) {
      const cwd = await workingFolder(context)
      const limit = timeout && timeout > 0 ? Math.min(timeout, MAX_TIMEOUT_SECONDS) : DEFAULT_TIMEOUT_SECONDS
      const parsed = await parseCommand(command, cwd, context.workspace.shell.syntax)
      return {
        effects: { command: parsed },
        preview: async () => ({ type: 'terminal', command, output: '' }),
        async run() {
          const startedAt = performance.now()
          const job = new Job(parsed, context)
          await job.watch(context, background ? START_UP_SECONDS : limit)
          if (context.signal.aborted) await job.end('Cancelled by the user.')
          else if (job.code === undefined && !background) await job.end(`Timed out after ${limit} s, and was stopped.`)
          const id = job.process.isAlive() && !job.endedBy ? jobs.push(job) : undefined
          if (job.code === undefined && id) {
            return { ...job.report(context, [`Running as job ${id}.`]), facts: [`as job ${id}`] }
          }
          return finished(context, job, id, performance.now() - startedAt)
        },
      }
    },
  })
}

async function workingFolder({ workspace, conversation: { cwd } }: CallContext): Promise<string> {
  return cwd && (await workspace.stat(cwd))?.kind === 'folder' ? cwd : workspace.roots[0]
}

async function finished(context: CallContext, job: Job, leftAsJob: number | undefined, ms: number): Promise<Result> {
  const { roots } = context.workspace
  const { code, cwd } = await job.process.exited
  const outcome = context.signal.aborted ? 'cancelled' : job.endedBy || code !== 0 ? 'failed' : 'ok'
  const remarks = [
    job.endedBy ?? (code !== 0 && `Exit code ${code}.`),
    leftAsJob !== undefined && `What it started is still running, as job ${leftAsJob}.`,
    cwd && cwd !== roots[0] && `Working directory: ${shortPath(roots, cwd)}`,
  ]
  const verdict = job.endedBy?.startsWith('Timed out') ? 'timed out' : 'failed'
  const facts = [...(outcome === 'failed' ? [verdict] : []), formatSeconds(ms)]
  return { ...job.report(context, remarks), outcome, facts, memo: { cwd } }
}
