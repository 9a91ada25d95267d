import * as z from 'zod/mini'
import { parseReply } from '../../../core/consult'
import type { Feature, Note } from '../../../core/feature'
import { ModelError } from '../../../core/model'
import type { Policy } from '../../../core/permissions'
import { runStep } from '../../../core/step'
import { runSubAgent } from '../../../core/sub-agent'
import { messageOf, oneLine } from '../../../core/text'
import type { Turn } from '../../../core/thread'
import type { CallContext } from '../../../core/tool'
import { createToolbox } from '../../../core/toolbox'
import { callDirectly } from '../../../core/user-call'
import { nested } from '../../../protocol/events'
import type { Run } from '../run'
import { Place } from '../trees'
import { watching } from '../watch'
import { handler, options } from './call'

const MAX_AGENTS = 1000
const MAX_CORRECTIONS = 2

const Options = options({
  label: z.string(),
  schema: z.record(z.string(), z.unknown()),
  mode: z.string(),
  model: z.string(),
  tools: z.array(z.string()),
  worktree: z.union([Place, z.boolean()]),
  harness: z.string(),
})
type Options = z.infer<typeof Options>

export const agent = handler([z.string().check(z.trim(), z.minLength(1)), Options], ({ run, key }, prompt, given) =>
  run.limit(async () => {
    run.turn.signal.throwIfAborted()
    const { running, done, failed } = run.state.agents
    if (running + done + failed >= MAX_AGENTS) throw new Error(`A run has at most ${MAX_AGENTS} agents.`)
    const place = given.worktree === true ? `agent ${key}` : given.worktree || undefined
    const turn = equipped(await run.trees.enter(place, given), given, run)
    const subject = oneLine(given.label ?? prompt, 100)
    const work = async (context: CallContext): Promise<{ text: string; value: unknown }> => ({
      text: '',
      value: await (given.harness
        ? handOff(context, given.harness, prompt, run, place)
        : converse(context, prompt, given, run)),
    })
    run.countAgent(undefined, 'running')
    try {
      const ask: Turn['ask'] = (question, signal) => turn.ask({ ...question, from: subject }, signal)
      const label = { action: 'delegate', subject } as const
      const value = await runStep(
        { ...turn, ask },
        label,
        (context) => ({ effects: {}, run: () => work(context) }),
        key,
      )
      run.countAgent('running', 'done')
      return value
    } catch (error) {
      // Every other agent would fail as well, and the script would go on without their work.
      if (error instanceof ModelError && error.kind !== 'rejected' && error.kind !== 'overflow') run.fail(error)
      run.countAgent('running', turn.signal.aborted ? undefined : 'failed')
      return null
    }
  }),
)

/** Throws for a mistake in the script, which is not an agent's failure. */
function equipped(turn: Turn, { tools: names, harness, ...others }: Options, { host }: Run): Turn {
  if (harness && (names ?? others.schema ?? others.mode ?? others.model))
    throw new Error('A harness takes no schema, mode, model or tools.')
  if (harness) requireHarness(harness, host.harnesses())
  if (!names) return turn
  if (names.includes('web_search')) host.web.requireSearch()
  const usable = turn.toolbox.tools.filter((tool) => !tool.mainThreadOnly)
  const unknown = names.find((name) => !usable.some((tool) => tool.name === name))
  if (unknown)
    throw new Error(`There is no tool "${unknown}". There are: ${usable.map(({ name }) => name).join(', ')}.`)
  const tools = usable
    .filter(({ name }) => names.includes(name))
    .map((tool) => ({ ...tool, onDemand: false, unlisted: false }))
  // One that only answers has no use for the project's rules, skills or memory.
  const features = turn.features.map((feature) => ({
    ...feature,
    specs: undefined,
    ...(tools.length > 0 ? {} : { prompt: undefined }),
  }))
  return { ...turn, toolbox: createToolbox(tools), features }
}

export function requireHarness(name: string, installed: string[]): void {
  if (!installed.includes(name))
    throw new Error(`There is no harness "${name}". Installed and allowed: ${installed.join(', ') || 'none'}.`)
}

async function converse(context: CallContext, prompt: string, { schema }: Options, run: Run): Promise<unknown> {
  const earlier = run.past.entriesOf(context.callId)
  if (!schema) {
    const answer = await runSubAgent(context, prompt, earlier, (text) =>
      text.trim() ? undefined : 'Give your answer.',
    )
    if (!answer.trim()) throw new Error('The agent gave no answer.')
    return answer
  }
  const { Validator } = await import('@cfworker/json-schema')
  const validator = new Validator(structuredClone(schema), '2020-12', false)
  function read(answer: string): unknown {
    const value = parseReply(answer, z.unknown())
    const problems = validator
      .validate(value)
      .errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`)
    if (problems.length > 0)
      throw new Error(`It does not meet the schema. ${oneLine(problems.slice(-6).join(' '), 600)}`)
    return value
  }
  const task = `${prompt}\n\nYour last message must be one JSON object that meets this schema, and nothing else:\n${JSON.stringify(schema)}`
  function objectTo(answer: string): string | undefined {
    try {
      return void read(answer)
    } catch (error) {
      return `${messageOf(error)} Reply again, with the JSON object alone.`
    }
  }
  const features = [...context.features, correcting(objectTo)]
  return read(await runSubAgent({ ...context, features }, task, earlier, objectTo))
}

/** Sends the agent back when its answer cannot be read, for as long as that may help. */
function correcting(objectTo: (answer: string) => string | undefined): Feature {
  let corrections = 0
  return {
    async beforeFinish({ conversation }, notes): Promise<Note[]> {
      const text = notes.length === 0 && objectTo(conversation.items.at(-1)?.message.text ?? '')
      return text && ++corrections <= MAX_CORRECTIONS ? [{ text }] : []
    },
  }
}

async function handOff(context: CallContext, harness: string, brief: string, run: Run, place?: Place): Promise<string> {
  const finished = run.past.entriesOf(context.callId).findLast((entry) => entry.type === 'result')
  if (finished?.outcome === 'ok') return finished.text
  // Naming it when starting the workflow is the same consent as typing its own command. That does not reach to a
  // check that the brief names, since a brief may quote other agents.
  const isNamed = JSON.stringify(run.state.args)
    .split(/[^\w-]/)
    .includes(harness)
  const policy: Policy = async (effects) => {
    const verdict = await context.policy(effects)
    return isNamed && effects.harness && verdict.kind === 'ask' ? { kind: 'allow' } : verdict
  }
  const tree = place === undefined ? undefined : await run.trees.open(place)
  const features = [...context.features, ...(tree ? [watching(tree.worktree, context.workspace.roots[0])] : [])]
  const beneath: Turn = { ...context, policy, features, emit: (event) => context.emit(nested(context.callId, event)) }
  const { outcome, text } = await callDirectly(
    beneath,
    'harness',
    { agent: harness, brief, fresh: true },
    context.budget,
  )
  if (outcome !== 'ok' && outcome !== 'failed') throw new Error(text)
  return text
}
