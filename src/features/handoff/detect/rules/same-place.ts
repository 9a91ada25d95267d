/** Edits that go round in one place: back and forth, or reworded over and over with nothing to go by. */
import { Recent } from '../recent'
import type { Moment, Rule } from '../step'

const REWORDINGS = 4
/** An edit that brings more new words and signs than this is new work, even where it replaces the last. */
const REWORDING_SIZE = 8
/** Making an edit a second time is how one puts a fix back after proving that the test needs it. */
const REMAKES = 2
const LINES_COMPARED = 200

interface Patch {
  added: string[]
  removed: string[]
}

/** The latest edits of a file, each of which worked on what the one before it wrote. */
interface Chain {
  steps: Moment[]
  patch: Patch
  rewordings: number
  remakes: number
  actions: number
  lessons: number
}

export function samePlace(): Rule {
  const chains = new Recent<Chain>(50)
  const made = new Recent<true>()
  let actions = 0
  let lessons = 0

  return (step, { view }) => {
    if (step.kind === 'action' || step.kind === 'wait') actions++
    if (step.kind === 'action' && (step.fresh || step.timed)) lessons++
    if (step.kind !== 'edit' || view?.type !== 'diff') return undefined

    const patch = parsePatch(view.patch)
    const chain = chains.get(view.location.path)
    const last = chain?.steps.at(-1)
    const isRemake = made.has(step.call)
    made.set(step.call, true)
    const next: Chain = { steps: [step], patch, rewordings: 1, remakes: isRemake ? 1 : 0, actions, lessons }
    if (chain && last && (last.call === step.call || reverses(chain.patch, patch) || rewords(chain.patch, patch))) {
      const isBlind = chain.actions === actions && last.notes === step.notes && last.changes + 1 === step.changes
      next.steps = [...chain.steps.slice(1 - REWORDINGS), step]
      if (isBlind) next.rewordings += chain.rewordings
      if (isRemake && chain.lessons === lessons) next.remakes += chain.remakes
    }
    chains.set(view.location.path, next)

    const { steps } = next
    const what =
      next.remakes >= REMAKES
        ? last?.call === step.call
          ? `The same edit was made to ${view.location.label} over and over.`
          : `Edits to ${view.location.label} went back and forth between the same versions.`
        : next.rewordings >= REWORDINGS &&
          `The same place in ${view.location.label} was reworded ${REWORDINGS} times, with nothing run in between.`
    return what ? { pattern: 'repetition', explanation: what, steps } : undefined
  }
}

function parsePatch(patch: string): Patch {
  const lines = patch.split('\n')
  const signed = (sign: string): string[] =>
    lines
      .filter((line) => line.startsWith(sign))
      .slice(0, LINES_COMPARED)
      .map((line) => line.slice(1, 500))
  return { added: signed('+'), removed: signed('-') }
}

function reverses(before: Patch, after: Patch): boolean {
  const same = (a: string[], b: string[]): boolean => a.join('\n') === b.join('\n')
  return same(before.added, after.removed) && same(before.removed, after.added)
}

/** It takes out what the edit before it put in. Adding to a list, item by item, takes nothing out. */
function rewords(before: Patch, after: Patch): boolean {
  if (!after.removed.some((line) => line.trim() && before.added.includes(line))) return false
  const [putIn, takenOut] = [surplus(after.added, after.removed), surplus(after.removed, after.added)]
  const earlier = new Set(surplus(before.added, before.removed))
  const onlySpacing = putIn.length + takenOut.length + earlier.size === 0
  return onlySpacing || (putIn.length <= REWORDING_SIZE && takenOut.some((token) => earlier.has(token)))
}

/** The words and signs that `lines` have more of than `others`. */
function surplus(lines: string[], others: string[]): string[] {
  const tokens = (text: string[]): string[] => text.join('\n').match(/\w+|\S/g) ?? []
  const spare = new Map<string, number>()
  for (const token of tokens(others)) spare.set(token, (spare.get(token) ?? 0) + 1)
  return tokens(lines).filter((token) => {
    const left = spare.get(token) ?? 0
    spare.set(token, left - 1)
    return left <= 0
  })
}
