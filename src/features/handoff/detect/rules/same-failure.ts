/** A command that goes on failing in the same way, whatever is edited. */
import { Recent } from '../recent'
import type { Moment, Rule } from '../step'

const ROUNDS = 5

interface History {
  last: Moment
  /** Of each round: its first and last edit, and the run that followed. */
  rounds: Moment[][]
  /** The failure was there before any edit. */
  isOld: boolean
}

export function sameFailure(): Rule {
  const commands = new Recent<History>(50)
  let edits: Moment[] = []

  return (step) => {
    if (step.kind === 'edit') edits = [edits[0] ?? step, step]
    // A probe that fails in silence, such as `git diff --quiet`, only answers a question.
    if (!step.run || step.kind !== 'action' || (step.failed && step.silent)) return undefined

    const { last, rounds = [], isOld = false } = commands.get(step.run.key) ?? {}
    const isSame = last?.result === step.result && last.moves === step.moves
    // While one check is getting somewhere, the others may well stand still.
    if (last && !isSame && step.run.check && step.fresh) for (const other of commands.values()) other.rounds = []
    const followsEdits = step.changes > (last?.changes ?? 0)
    // What was done before the failure first showed may well be good work, and a rewind should spare it.
    const own = edits.slice(isSame ? 0 : -1).filter(({ changes }) => changes > (last?.changes ?? 0))
    const round = [...new Set(own), step]
    // Moving on to a new file, past an old failure or with other files too, is a refactor or mutation testing.
    const isWide = isOld || own[0]?.label.subject !== own.at(-1)?.label.subject
    const movesOn = isSame && rounds.length > 0 && step.files > last.files && isWide
    const now = step.failed ? [...(isSame ? rounds : []), ...(followsEdits && !movesOn ? [round] : [])] : []
    commands.set(step.run.key, { last: step, rounds: now, isOld: isSame ? isOld : step.changes === 0 })
    if (step.failed) edits = []
    if (now.length < ROUNDS) return undefined
    const explanation = `A check failed in the same way after each of ${ROUNDS} rounds of edits.`
    return { pattern: 'noProgress', explanation, steps: now.flat(), check: step.run.text }
  }
}
