import { existsSync } from 'node:fs'
import type { Session } from '../core/session'
import { withoutControls } from '../core/text'
import { revealHidden } from '../protocol/hidden'
import { reduceSuggestions } from '../protocol/reduce'
import { proposalText } from '../wiring/driving'

export const printOut = (text: string): void => void process.stdout.write(withoutControls(text))

export const printAside = (line: string): void => void process.stderr.write(`${withoutControls(line)}\n`)

/** JSON may hold C1 controls as they are, so they are escaped too. */
export const printJson = (value: unknown): void => void process.stdout.write(`${revealHidden(JSON.stringify(value))}\n`)

/** A plan or spec that is waiting is the turn's answer. */
export function printProposal({ id, conversation }: Session, report: (markdown: string) => void): void {
  const { proposal } = conversation.work
  if (!proposal || proposal.approved || !existsSync(proposal.path)) return
  report(proposalText(proposal))
  printAside(
    `\nEdit the ${proposal.noun} in ${proposal.path} if you like. To carry it out: tiller -r ${id} -p /approve`,
  )
}

/** What `/dream` or `/distill` has drafted, as diffs. */
export function printSuggestions(session: Session): void {
  for (const { id, title, diff } of session.history().reduce(reduceSuggestions, [])) {
    printOut(revealHidden(`\n${title}\n+++ ${diff.location.path}\n${diff.patch}\n`))
    printAside(`To decide: tiller -r ${session.id} -p "/accept ${id}", or "/reject ${id}"`)
  }
}
