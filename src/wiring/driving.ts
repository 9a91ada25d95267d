/** What the terminal, ACP and the library all do with a session. */
import { existsSync, readFileSync } from 'node:fs'
import type { Session } from '../core/session'
import { findCommand, TERMINAL_COMMANDS } from '../protocol/commands'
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

/** The engine would take it for a message, or for a slip towards one of its own commands. A skill may have the name. */
export async function refuseTerminalCommand(session: TillerSession, text: string): Promise<void> {
  const name = findCommand(TERMINAL_COMMANDS, text)?.name
  if (!name) return
  const { commands, skills, workflows } = await session.offer()
  if (![...commands, ...skills, ...workflows].some((each) => each.name === name))
    throw new Error(`/${name} is a command of Tiller's terminal, and does not work here.`)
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
