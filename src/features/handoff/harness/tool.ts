/** Hands a brief to a CLI, and then checks its work. */
import * as z from 'zod/mini'
import { projectRules } from '../../../core/project-rules'
import { withoutSecrets } from '../../../core/redact'
import { oneLine, tail } from '../../../core/text'
import { type CallContext, defineTool, type Prepared, type Result, type Tool } from '../../../core/tool'
import type { HarnessEntry } from '../../../protocol/entries'
import { nested } from '../../../protocol/events'
import { activeEntries } from '../../../protocol/rewind'
import type { Adapter } from './adapter'
import { checkIn, completeBrief } from './brief'
import { drive } from './drive'
import type { HarnessHost } from './host'
import { findExecutable } from './process'
import { report } from './report'
import { Steps } from './steps'
import { runCheck, trackChanges } from './verify'

const FAILURE_BYTES = 4000

interface Handoff {
  adapter: Adapter
  file: string
  brief: string
  thread?: string
  check?: string
  /** The check is left over from an earlier brief, so the user has not just asked for it. */
  isOldCheck: boolean
}

export function harnessTool(host: HarnessHost, adapters: Adapter[]): Tool {
  const names = adapters.map(({ name }) => name)
  const adapterNamed = (name: string | undefined): Adapter | undefined => adapters.find((each) => each.name === name)
  return defineTool({
    name: 'harness',
    onDemand: true,
    mainThreadOnly: true,
    description: `Hand work to ${names.join(' or ')}, then run the check command. Continues its thread unless fresh.`,
    schema: z.object({
      agent: z.string(),
      brief: z.string().check(z.trim(), z.minLength(1)),
      check: z.optional(z.string()),
      fresh: z.optional(z.boolean()),
    }),
    label: ({ agent, brief = '' }) => ({
      action: 'delegate',
      subject: `to ${adapterNamed(agent)?.title ?? 'another agent'}: ${oneLine(withoutSecrets(brief, host.env), 100)}`,
    }),

    prepare(args, context): Prepared {
      const adapter = adapterNamed(args.agent)
      if (!adapter) throw new Error(`The agent must be ${names.join(' or ')}.`)
      const file = findExecutable(adapter.executable, host.env)
      if (!file) throw new Error(notInstalled(adapter))
      const earlier = args.fresh ? undefined : lastHandoff(context, adapter)
      const given = args.check?.trim() || checkIn(args.brief)
      const check = given ?? earlier?.check
      const brief = withoutSecrets(context.redact(completeBrief(args.brief, check, earlier)), host.env)
      return {
        effects: { harness: { name: adapter.name, warning: adapter.warning }, exclusive: true },
        preview: async () => ({ type: 'text', text: brief }),
        run: () => handOff({ adapter, file, brief, check, thread: earlier?.thread, isOldCheck: !given }, host, context),
      }
    },
  })
}

const notInstalled = ({ title, executable, install }: Adapter): string =>
  `${title} is not installed: there is no \`${executable}\` on the PATH. Install it with \`${install}\`.`

const lastHandoff = ({ history }: CallContext, { name }: Adapter): HarnessEntry | undefined =>
  activeEntries(history()).findLast((entry): entry is HarnessEntry => entry.type === 'harness' && entry.name === name)

async function handOff(handoff: Handoff, host: HarnessHost, context: CallContext): Promise<Result> {
  const { adapter, file, brief, check: command } = handoff
  const { workspace, callId } = context
  const beneath: CallContext = { ...context, startedBy: callId, emit: (event) => context.emit(nested(callId, event)) }
  const steps = new Steps({
    ...beneath,
    ask: (question, signal) => context.ask({ ...question, from: adapter.title }, signal),
  })
  const rules = withoutSecrets(context.redact(await projectRules(workspace, context.policy)), host.env)
  const job = { brief, rules, thread: handoff.thread, otherFolders: workspace.roots.slice(1) }

  let state: HarnessEntry | undefined
  function onThread(thread: string): void {
    state = { type: 'harness', name: adapter.name, thread, check: command }
    context.emit(state)
  }

  let problem: string | undefined
  const changes = await trackChanges(context, adapter.executable, host.changesRecorded, async () => {
    problem = await drive({ adapter, file, env: host.env, job, steps, onThread }, context)
  })

  const byUser = context.byUser && !handoff.isOldCheck
  const check = command && !problem ? await runCheck({ ...beneath, byUser }, command) : undefined
  context.signal.throwIfAborted()
  if (state && check?.verdict === 'failing') context.emit({ ...state, failure: tail(check.result.text, FAILURE_BYTES) })
  return report(
    { title: adapter.title, problem, words: steps.words, undone: steps.undone, changes, check },
    workspace.roots,
  )
}
