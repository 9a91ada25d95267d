/** Stores the goal, and puts it into words for the user and the model. */
import type { Conversation } from '../../core/conversation'
import type { Note } from '../../core/feature'
import type { Thread } from '../../core/thread'
import { type Goal, goalProgress } from '../../protocol/entries'
import instructions from './goal.md'

const STANDS = 'goal:stands'
const ENDED = 'goal:ended'
const NO_GOAL = 'There is no goal. Set one with /goal CONDITION, or with a command that must pass: /goal `npm test`.'

export const store = ({ emit, conversation }: Thread, goal: Goal | undefined): void =>
  emit({ type: 'work', work: { ...conversation.work, goal } })

export const tell = ({ emit }: Thread, text: string): void => emit({ type: 'notice', level: 'info', text })

export const activeGoal = ({ work: { goal } }: Conversation): Goal | undefined =>
  goal?.stoppedAt === undefined ? goal : undefined

export function inWords(goal: Goal | undefined): string {
  if (!goal) return NO_GOAL
  const what = goal.isCommand
    ? `Goal: the command "${goal.condition}" exits with 0.`
    : `Goal: "${goal.condition}". A judge decides; to run a command instead, put it in backticks.`
  const hasBegun = goal.verdict !== undefined
  return hasBegun ? `${what} ${goalProgress(goal)}. Last check: ${goal.verdict}` : what
}

export function statement({ condition, isCommand, verdict }: Goal): Note {
  const goal = isCommand ? `This command must exit with 0 in the project's folder: ${condition}` : condition
  return { key: STANDS, text: `${instructions}\nThe goal: ${goal}${verdict ? `\nAt the last check: ${verdict}` : ''}` }
}

/** Brings the model up to date, as when the goal has ended or a summary has taken its note away. */
export function news(conversation: Conversation): Note[] {
  if (!conversation.noted.has(STANDS)) return []
  const told = conversation.items.flatMap((item) =>
    item.kind === 'note' && item.key?.startsWith('goal:') ? item.key : [],
  )
  const goal = activeGoal(conversation)
  const note = goal ? statement(goal) : { key: ENDED, text: 'The goal has ended. Do no more towards it unless asked.' }
  return told.at(-1) === note.key ? [] : [note]
}
