/** Runs the calls of one reply: reads side by side, everything else alone and in order. */
import type { AssistantEntry } from '../protocol/entries'
import { authorize, Denied } from './permissions'
import { bothEnds, messageOf } from './text'
import type { Turn } from './thread'
import type { CallContext, Effects, Prepared, Result } from './tool'
import { parseArguments, resolveCall } from './toolbox'

type Call = AssistantEntry['calls'][number]

const CUT_OFF =
  'Not run: the arguments were cut off or are not valid JSON. Send the call again. If it was long, ' +
  'write a first part and add the rest in further calls.'

export const isMalformed = (call: Call, reply: Pick<AssistantEntry, 'calls' | 'truncated'>): boolean =>
  (reply.truncated === true && call === reply.calls.at(-1)) || !parseArguments(call.arguments)

/** Records a result for every call, whatever happens. */
export async function runCalls(turn: Turn, reply: AssistantEntry, budget: number): Promise<void> {
  const reads: Promise<void>[] = []
  for (const call of reply.calls) {
    const context = { ...turn, callId: call.id, budget }
    const finish = (result: Result): void => record(context, result)
    const fail = (error: unknown): void => finish(failure(error, turn.signal))
    try {
      turn.signal.throwIfAborted()
      if (isMalformed(call, reply)) throw new Error(CUT_OFF)
      const { tool, args } = resolveCall(turn.toolbox, call.name, parseArguments(call.arguments) ?? {})
      const prepared = await tool.prepare(args, context)
      const alone = runsAlone(prepared.effects)
      if (alone) await Promise.all(reads.splice(0))
      await authorize(turn, call.label, prepared)
      const running = run(context, prepared).then(finish, fail)
      if (alone) await running
      else reads.push(running)
    } catch (error) {
      fail(error)
    }
  }
  await Promise.all(reads)
}

const runsAlone = (effects: Effects): boolean => Boolean(effects.exclusive || effects.command || effects.writes?.length)

async function run(context: CallContext, prepared: Prepared): Promise<Result> {
  context.signal.throwIfAborted()
  context.emit({ type: 'tool_start', callId: context.callId })
  const result = await runSurrounded(context, prepared)
  return { ...result, text: withinBudget(context, result.text) }
}

/** Runs what is already permitted inside the features' hooks, which is how undo comes to record it. */
export function runSurrounded(turn: Turn, prepared: Prepared): Promise<Result> {
  return turn.features.reduce(
    (inner, { aroundCall }) => (aroundCall ? () => aroundCall(prepared.effects, turn, inner) : inner),
    () => prepared.run(),
  )()
}

/** Tools cut their own output with more care. This catches any that does not. */
export function withinBudget(
  { log, budget, redact }: Pick<CallContext, 'log' | 'budget' | 'redact'>,
  text: string,
): string {
  const size = Buffer.byteLength(text)
  if (size <= budget * 1.25) return text
  const safe = redact(text)
  const file = log.createOutput()
  file.write(safe)
  return bothEnds({ start: safe, end: safe, size }, budget, file.path)
}

function failure(error: unknown, signal: AbortSignal): Result {
  if (signal.aborted) return { outcome: 'cancelled', text: 'Cancelled by the user.' }
  const text = messageOf(error)
  return { outcome: error instanceof Denied ? 'denied' : 'error', text, view: { type: 'text', text } }
}

function record({ emit, callId }: CallContext, result: Result): void {
  emit({ type: 'result', callId, ...result, outcome: result.outcome ?? 'ok' })
}
