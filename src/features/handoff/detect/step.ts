/** A call and its result, cut down to what the rules compare. */
import { hashText } from '../../../core/files'
import { parseArguments } from '../../../core/toolbox'
import type { AssistantEntry, ResultEntry, StuckEntry } from '../../../protocol/entries'
import type { Outcome, StepLabel } from '../../../protocol/steps'
import { outputOf, type Run, verdictOf } from './commands'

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
  run?: Run
}

/** A step in its place in the turn. */
export interface Moment extends Step {
  /** It told the model something that it had not been told. */
  fresh: boolean
  /** Running totals: of replies, tokens, changes to files, moves of the tree by git, and notes to the model. */
  reply: number
  tokens: number
  changes: number
  moves: number
  notes: number
}

export interface Finding extends Pick<StuckEntry, 'pattern' | 'explanation' | 'check'> {
  steps: Step[]
}

/** Sees each step of one thread, in order. */
export type Rule = (step: Moment, result: ResultEntry) => Finding | undefined

/** What differs between two runs that went the same way. Every other number counts. */
const INCIDENTAL = [
  /(?<![\w.])(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[nµμm]?s|secs?|(?:milli)?seconds?)\b/,
  /\b(?:duration(?:_ms)?|Start at|Time|elapsed):? +[\d:.]+/,
  /(?:the whole output is in|log of this run can be found in:) .*/,
]
const INCIDENTS = new RegExp(INCIDENTAL.map(({ source }) => source).join('|'), 'g')
const UNDER_WAY = /\b(?:in[ _]progress|pending|queued|running|starting)\b/i
const STATUS_LENGTH = 2000

export function toStep(call: Call, result: ResultEntry, run: Run | undefined): Step {
  const { id: callId, label } = call
  const { outcome, memo } = result
  const failed = outcome !== 'ok' || (run?.check !== undefined && verdictOf(run, result) === 'failing')
  const args = parseArguments(call.arguments) ?? {}
  const output = outputOf(result)
  // A model that cannot make an edit match varies its spacing, and is told something a little different each time.
  const isMiss = label.action === 'edit' && outcome === 'error'
  const asked = isMiss
    ? `${label.subject} ${String(args.old_string).replace(/\s/g, '')}`
    : (run?.text ?? JSON.stringify(Object.entries(args).sort()))
  const told = isMiss ? label.subject : (memo?.seen?.hash ?? output.replace(INCIDENTS, ''))
  return {
    ...{ callId, label, outcome, failed, run },
    kind: kindOf(call, result, run, args.name),
    call: hashText(`${call.name} ${asked}`),
    result: hashText(`${outcome} ${told}`),
    silent: output.trim() === '' || (label.action === 'search' && result.facts?.[0]?.startsWith('0 ') === true),
  }
}

function kindOf({ name, label }: Call, result: ResultEntry, run: Run | undefined, dispatched: unknown): Step['kind'] {
  const { outcome, view } = result
  if (outcome === 'denied' || outcome === 'error') return 'action'
  if (view?.type === 'diff') return view.added + view.removed > 0 ? 'edit' : 'action'
  if (run?.waits || name === 'job' || dispatched === 'job') return 'wait'
  if (label.action === 'read' || label.action === 'search') return label.action
  const output = outputOf(result)
  const isStatus = !run?.check && outcome === 'ok' && output.length < STATUS_LENGTH && UNDER_WAY.test(output)
  return isStatus ? 'wait' : run?.readOnly ? 'search' : 'action'
}

export const isLookup = ({ kind }: Step): boolean => kind === 'read' || kind === 'search'
