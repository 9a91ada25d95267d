/** A command that goes on failing in the same way, whatever is edited. */
import { Recent } from '../recent'
import type { Moment, Rule } from '../step'

const ROUNDS = 5

interface History {
  last: Moment
  /** Of each round: its first and last edit, and the run that followed. */
  rounds: Moment[][]
}

export function sameFailure(): Rule {
  const commands = new Recent<History>(50)
  let edits: Moment[] = []

  return (step) => {
    if (step.kind === 'edit') edits = [edits[0] ?? step, step]
    if (!step.run || step.kind !== 'action') return undefined

    const { last, rounds = [] } = commands.get(step.call) ?? {}
    const isSame = last?.result === step.result && last.moves === step.moves
    // While one check is getting somewhere, the others may well stand still.
    if (last && !isSame && step.run.check && step.fresh) for (const other of commands.values()) other.rounds = []
    const followsEdits = step.changes > (last?.changes ?? 0)
    // What was done before the failure first showed may well be good work, and a rewind should spare it.
    const own = edits.slice(isSame ? 0 : -1).filter(({ changes }) => changes > (last?.changes ?? 0))
    const round = [...new Set(own), step]
    const now = step.failed ? [...(isSame ? rounds : []), ...(followsEdits ? [round] : [])] : []
    commands.set(step.call, { last: step, rounds: now })
    if (step.failed) edits = []
    if (now.length < ROUNDS) return undefined
    const explanation = `A check failed in the same way after each of ${ROUNDS} rounds of edits.`
    return { pattern: 'noProgress', explanation, steps: now.flat(), check: step.run.text }
  }
}
