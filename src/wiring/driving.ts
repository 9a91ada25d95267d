/** What the terminal, ACP and the library all do with a session. */
import { existsSync, readFileSync } from 'node:fs'
import type { Session } from '../core/session'
import { isActive, type Proposal } from '../protocol/entries'
import { revealHidden } from '../protocol/hidden'
import type { Offer } from '../protocol/offer'
import { toLf } from '../tools/editing/line-ends'
import type { TillerSession } from './index'

/** Gives the mode's own name. `refusal` makes the front end's kind of error. */
export function switchMode(session: Session, { modes }: Offer, given: string, refusal: (why: string) => Error): string {
  const [mode, names] = [given.toLowerCase(), modes.map(({ name }) => name)]
  if (!names.includes(mode)) throw refusal(`There is no mode "${given}". Choose one of: ${names.join(', ')}.`)
  session.send({ type: 'configure', mode })
  return mode
}

/** What the steps since `stepsBefore` have left of the goal. Work that ends on a plan to approve has not met it. */
export function unmetGoal({ conversation: { work, steps } }: Session, stepsBefore: number): string | undefined {
  const { goal } = work
  return goal && goal.stoppedAt === undefined && steps > stepsBefore ? (goal.verdict ?? goal.condition) : undefined
}

/** Only those that run here. Their work is kept. */
export async function stopChildren({ children }: TillerSession): Promise<void> {
  const active = children.isBusy ? children.roster.all.filter(isActive) : []
  await Promise.allSettled(active.map(({ id }) => children.cancel(id)))
}

/** A plan or spec as it is to be approved: with the user's edits, and nothing hidden. */
export const proposalText = ({ path }: Proposal): string =>
  existsSync(path) ? revealHidden(toLf(readFileSync(path, 'utf8')).trimEnd()) : ''
