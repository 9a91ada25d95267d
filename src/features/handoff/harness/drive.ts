/** Sees one turn of a CLI through, from its start to the end of its last process. */
import { oneLine } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import { parseArguments } from '../../../core/toolbox'
import type { Adapter, Ending, Job } from './adapter'
import { type Cli, startCli } from './process'
import type { Steps } from './steps'

interface Run {
  adapter: Adapter
  /** The executable. */
  file: string
  env: NodeJS.ProcessEnv
  job: Job
  steps: Steps
  /** Called once the thread holds work. One that failed before that may not have been saved. */
  onThread(id: string): void
}

/** Resolves with what went wrong, in words for the user, or with nothing if the CLI finished its turn. */
export async function drive(run: Run, turn: Turn): Promise<string | undefined> {
  const { adapter, job } = run
  const cli = await startCli(run.file, adapter.start(job), turn.workspace.roots[0], run.env)
  const stop = (): void => void cli.kill()
  turn.signal.addEventListener('abort', stop)
  try {
    turn.signal.throwIfAborted()
    const { ending, thread } = await follow(cli, run, turn)
    turn.signal.throwIfAborted()
    if (ending?.unauthorized)
      return `${adapter.title} is not signed in, or its key was refused (${oneLine(ending.error ?? '', 200)}). Run \`${adapter.signIn}\` in a terminal, and try again.`
    if (ending) await cli.windDown()
    if (ending && ending.error === undefined) return undefined
    const problem = `${adapter.title} ${ending ? `failed: ${ending.error}` : `ended unexpectedly. ${await cli.exited}`}`
    return job.thread && !thread
      ? `${problem}\nIf its thread is gone, start another with \`/${adapter.name} --new\`.`
      : problem
  } finally {
    turn.signal.removeEventListener('abort', stop)
    await cli.kill()
    run.steps.close()
    turn.emit({ type: 'status', text: '' })
  }
}

async function follow(
  cli: Cli,
  { adapter, steps, onThread }: Run,
  turn: Turn,
): Promise<{ ending?: Ending; thread?: string }> {
  const over = AbortSignal.any([turn.signal, cli.gone])
  let thread: string | undefined
  let [hasWorked, status] = [false, '']

  function show(text = `Waiting for ${adapter.title}`): void {
    if (text !== status) turn.emit({ type: 'status', text })
    status = text
  }

  show()
  for await (const line of cli.lines) {
    for (const event of adapter.read(parseArguments(line))) {
      if (event.type === 'end') return { ending: event, thread }
      if (event.type === 'thread') thread = event.id
      else if (event.type === 'retry') show(`${adapter.title}: ${oneLine(event.text, 120)}`)
      else {
        if (thread && !hasWorked) onThread(thread)
        hasWorked = true
        show()
        if (event.type === 'step') steps.begin(event.id, event.action)
        else if (event.type === 'result') steps.finish(event.id, event.ok, event.output)
        else if (event.type !== 'permission') steps.say(event.type, event.text)
        else {
          try {
            cli.write(event.reply(await steps.judge(event.id, event.action, over)))
          } catch (error) {
            if (over.aborted) return { thread }
            throw error
          }
        }
      }
    }
  }
  return { thread }
}
