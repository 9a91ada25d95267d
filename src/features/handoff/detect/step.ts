/** A call and its result, cut down to what the rules compare. */
import { hashText } from '../../../core/files'
import { parseArguments } from '../../../core/toolbox'
import type { AssistantEntry, ResultEntry, StuckEntry } from '../../../protocol/entries'
import type { Outcome, StepLabel } from '../../../protocol/steps'
import type { Run } from '../commands'
import { hasFailed, outputOf } from '../verdict'

export type Call = AssistantEntry['calls'][number]

export interface Step {
  callId: string
  label: StepLabel
  outcome: Outcome
  /** An `edit` changed its file. One that did not is an `action`, like a command or any other tool. */
  kind: 'read' | 'search' | 'edit' | 'wait' | 'action'
  /** Digests. */
  call: string
  result: string
  failed: boolean
  /** It printed nothing, or found nothing. */
  silent: boolean
  /** It succeeded, is no check and printed a duration, as a benchmark does. */
  timed: boolean
  run?: Run
}

/** A step in its place in the turn. */
export interface Moment extends Step {
  /** It told the model something that it had not been told. */
  fresh: boolean
  /** Running totals: of replies, tokens, changes to files, different files changed, moves of the tree by git, and notes to the model. */
  reply: number
  tokens: number
  changes: number
  files: number
  moves: number
  notes: number
}

export type Finding = Pick<StuckEntry, 'pattern' | 'explanation' | 'check' | 'steps'>

/** Sees each step of one thread, in order. */
export type Rule = (step: Moment, result: ResultEntry) => Finding | undefined

/** What differs between two runs that went the same way. Every other number counts. */
const DURATIONS =
  /(?<![\w.])(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[nµμm]?s|secs?|(?:milli)?seconds?)\b|\b(?:duration(?:_ms)?|Start at|Time|elapsed):? +[\d:.]+/g
const LOG_FILES = /(?:the whole output is in|log of this run can be found in:) .*/g

const BUSY = '(?:in[ _]progress|pending|queued|running|starting|building|deploying|provisioning|creating|waiting)'
/** The word is a field's value, is said of something, or fills a line or a cell of a table. */
const UNDER_WAY = new RegExp(
  String.raw`(?:status|state|phase)\W{1,5}${BUSY}\b|\b(?:is|still) ${BUSY}\b|(?:^|\t| {2}|\] )${BUSY}(?:\.{3}|…|\t| {2}|\W*$)`,
  'im',
)
const STATUS_LENGTH = 2000
/** A status that is asked for this often, with no sleep and no change, is no longer being waited for. */
const POLLS = 20

/** `polls` counts how often each status has been seen. */
export function toStep(call: Call, result: ResultEntry, run: Run | undefined, polls: Map<string, number>): Step {
  const { id: callId, label } = call
  const { outcome, memo } = result
  const failed = outcome !== 'ok' || hasFailed(run, result)
  const args = parseArguments(call.arguments) ?? {}
  const output = outputOf(result).replace(LOG_FILES, '')
  const untimed = output.replace(DURATIONS, '')
  const timed = run !== undefined && !run.check && !failed && untimed !== output
  // A model that cannot make an edit match varies its spacing, and is told something a little different each time.
  const isMiss = label.action === 'edit' && outcome === 'error'
  const asked = isMiss
    ? `${label.subject} ${String(args.old_string).replace(/\s/g, '')}`
    : (run?.text ?? JSON.stringify(Object.entries(args).sort()))
  const told = isMiss ? label.subject : (memo?.seen?.hash ?? (timed ? output : untimed))
  const digest = hashText(`${outcome} ${told}`)
  const isStatus = !run?.check && !failed && output.length < STATUS_LENGTH && UNDER_WAY.test(output)
  if (isStatus) polls.set(digest, (polls.get(digest) ?? 0) + 1)
  const isPoll = isStatus && (polls.get(digest) ?? 0) <= POLLS
  return {
    ...{ callId, label, outcome, failed, timed, run },
    kind: kindOf(call, result, run, args.name, isPoll),
    call: hashText(`${call.name} ${asked}`),
    result: digest,
    silent: output.trim() === '' || (label.action === 'search' && result.facts?.[0]?.startsWith('0 ') === true),
  }
}

function kindOf(
  { name, label }: Call,
  result: ResultEntry,
  run: Run | undefined,
  dispatched: unknown,
  isPoll: boolean,
): Step['kind'] {
  const { outcome, view } = result
  if (outcome === 'denied' || outcome === 'error') return 'action'
  if (view?.type === 'diff') return view.added + view.removed > 0 ? 'edit' : 'action'
  if (run?.waits || name === 'job' || dispatched === 'job') return 'wait'
  if (label.action === 'read' || label.action === 'search') return label.action
  return isPoll ? 'wait' : run?.readOnly ? 'search' : 'action'
}

export const isLookup = ({ kind }: Step): boolean => kind === 'read' || kind === 'search'
