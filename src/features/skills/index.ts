/** Skills reach the model as notes, which are never snipped, and are given again after a summary. */

import { measureSpace } from '../../core/context/space'
import { type Feature, type Incoming, type Note, Refusal } from '../../core/feature'
import { hashText } from '../../core/files'
import { head } from '../../core/text'
import type { Turn } from '../../core/thread'
import { BYTES_PER_TOKEN } from '../../core/tokens'
import type { Attachment } from '../../protocol/entries'
import type { Skill } from './catalogue'
import { invocations, leadingName, nearestName } from './invocations'
import type { Library } from './library'
import { matchSkills } from './match'
import { skillTool } from './tool'
import { catalogueText, instructionsOf, listing } from './wording'

export { skillFinder } from './catalogue'
export { Library } from './library'

/** After a summary only the latest come back. The model can load any other again. */
const MAX_RESTATED = 3
/** The share of the room that the skills in one request may take. */
const ROOM = 0.3

/** `otherCommands` are the names that a mistyped slash command may also have been meant for. */
export function skillsFeature(library: Library, otherCommands: () => string[]): Feature {
  let suggested: Skill[] = []

  /** A message that asks for a skill which it cannot have is not sent, or the model would improvise one. */
  async function refuseUnknown(text: string): Promise<void> {
    const name = leadingName(text)
    if (!name) return
    const names = [...library.forUser().map((skill) => skill.name), ...otherCommands()]
    if (names.includes(name)) return
    if (library.isDenied(name)) throw new Refusal(`A permission rule denies the skill "${name}".`)
    const nearest = await nearestName(name, names)
    const isAlone = text.trim().length === name.length + 1
    const otherwise = isAlone ? '' : ' If it is a path, put it in backticks.'
    if (nearest) throw new Refusal(`There is no /${name}. Did you mean /${nearest}?${otherwise}`)
    if (isAlone) throw new Refusal(`There is no /${name}.`)
  }

  async function attach({ text, byAgent }: Incoming, { conversation }: Turn): Promise<Attachment[]> {
    if (!byAgent) await refuseUnknown(text)
    suggested = []
    const invoked = invocations(
      text,
      byAgent ? library.forModel().filter((skill) => library.action(skill) === 'allow') : library.forUser(),
    )
    if (invoked.length > 0) return invoked.map(({ skill, argument }) => chip(skill, argument, `/${skill.name}`))

    const offered = library.forModel()
    const match = matchSkills(offered, await library.ranker(offered), text)
    const loads = match.confident && library.action(match.confident) === 'allow' ? match.confident : undefined
    const isNew = (skill: Skill): boolean => skill !== loads && !conversation.skills.has(skill.name)
    suggested = [...(match.confident ? [match.confident] : []), ...match.suggested].filter(isNew).slice(0, 2)
    return loads ? [chip(loads, '', `/${loads.name} (matched)`)] : []
  }

  async function beforeStep(turn: Turn): Promise<Note[]> {
    const { conversation } = turn
    const usable = conversation.skills.size > 0 ? library.forUser() : []
    const active = [...conversation.skills].flatMap(([name, { argument, checkpoints }], index, all) => {
      const skill = usable.find((each) => each.name === name)
      const isWanted = checkpoints === conversation.checkpoints || index >= all.length - MAX_RESTATED
      return skill && isWanted
        ? {
            skill,
            isRestated: checkpoints < conversation.checkpoints,
            argument: skill.body.includes('$ARGUMENTS') ? argument : '',
          }
        : []
    })
    const notes: Note[] = []
    for (const { skill, argument, isRestated } of active) {
      library.markInUse(skill)
      const key = `skill:${skill.name}:${hashText(skill.body + argument)}:${isRestated}`
      if (conversation.hasNote(key)) continue
      const whole = instructionsOf(skill, argument, isRestated)
      const text = head(whole, Math.floor(((await measureSpace(turn)).room * BYTES_PER_TOKEN * ROOM) / active.length))
      notes.push({ key, text: text === whole ? text : `${text}\n[Cut here. Read ${skill.path} for the rest.]` })
    }
    const hints = turn.isSubAgent ? [] : suggested.splice(0)
    if (hints.length === 0) return notes
    const summary = `Skills that may help: ${hints.map(({ name }) => `/${name}`).join(', ')}`
    return [
      ...notes,
      { summary, text: `Load one of these skills only if it fits the request:\n${listing(hints, 140)}` },
    ]
  }

  return {
    tools: [skillTool(library)],
    prompt: async () => catalogueText(library.forModel()),
    beforeTurn: async () => void (await library.refresh()),
    attach,
    beforeStep,
  }
}

const chip = ({ name, path }: Skill, argument: string, label: string): Attachment => ({
  label,
  kind: 'skill',
  location: { path, label },
  memo: { skill: { name, argument } },
})
