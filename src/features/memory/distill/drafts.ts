/** Turns the model's verdict into files to suggest. Nothing that it says is taken on trust. */
import { join } from 'node:path'
import { locate } from '../../../core/paths'
import { REDACTED } from '../../../core/redact'
import type { Workspace } from '../../../core/workspace'
import { namesIn } from '../../../node/documents'
import type { Location } from '../../../protocol/steps'
import type { Skipped } from './candidates'
import type { Verdict } from './judge'
import type { Routine } from './mine'
import { cleaned, quote } from './quote'

const MAX_DRAFTS = 3
const MAX_DESCRIPTION_LENGTH = 1024
const MAX_INSTRUCTIONS_LENGTH = 10_000

/** As the Agent Skills format has it. */
const NAME = /^(?=.{1,64}$)[a-z\d]+(?:-[a-z\d]+)*$/
/** Windows allows no folder these names. */
const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/

export interface Draft {
  routine: Routine
  name: string
  location: Location
  text: string
}

export interface Drafting {
  drafts: Draft[]
  skipped: Skipped[]
  /** What was wrong with each draft that was dropped, as plain text. */
  faults: string[]
}

export function draftSkills(verdict: Verdict, shown: Routine[], names: string[], roots: Workspace['roots']): Drafting {
  const folder = join(roots[0], '.tiller', 'skills')
  const taken = new Set([...names, ...(namesIn(folder) ?? [])].map((name) => name.toLowerCase()))
  const drafts: Draft[] = []
  const faults: string[] = []
  const isDrafted = (routine: Routine): boolean => drafts.some((draft) => draft.routine === routine)

  function toDraft({ name, ...given }: Verdict['skills'][number]): Draft | string {
    const routine = shown[given.routine - 1]
    const description = quote(given.description, MAX_DESCRIPTION_LENGTH)
    if (!routine) return 'it is for no routine that was found'
    if (isDrafted(routine)) return 'its routine already has a draft'
    if (drafts.length === MAX_DRAFTS) return `one run drafts at most ${MAX_DRAFTS} skills`
    if (!NAME.test(name) || DEVICE.test(name) || cleaned(name) !== name) return 'that is not a valid name for a skill'
    if (taken.has(name)) return 'a skill, command or folder already has that name'
    if (given.instructions.length > MAX_INSTRUCTIONS_LENGTH) return 'its instructions are too long'
    const instructions = cleaned(given.instructions).trim()
    if (!description || !instructions) return 'it lacks a description or instructions'
    // A JSON string is also a YAML one, and nothing in it can start another field.
    const header = `name: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}`
    const location = locate(roots, join(folder, name, 'SKILL.md'))
    // No file may be written with the usual mark in it, so the draft could never be accepted.
    const text = `---\n${header}\n---\n\n${instructions}\n`.replaceAll(REDACTED, '<secret>')
    return { routine, name, location, text }
  }

  for (const skill of verdict.skills) {
    const draft = toDraft(skill)
    if (typeof draft === 'string') faults.push(`The draft "${quote(skill.name, 70)}" was dropped, as ${draft}.`)
    else {
      drafts.push(draft)
      taken.add(draft.name)
    }
  }
  const skipped = shown.flatMap((routine, index) => {
    const reason = verdict.skipped?.find((each) => each.routine === index + 1)?.reason
    const why = reason ? `The model passed over it. ${quote(reason, 300)}` : 'The model gave no usable draft for it.'
    return isDrafted(routine) ? [] : { routine, reason: why }
  })
  return { drafts, skipped, faults }
}
