/** What the composer offers after a `/`. */
import fuzzysort from 'fuzzysort'
import type { CommandInfo, Offer, SkillInfo } from '../../src/protocol/offer'
import { SKILL_ICON } from '../controls/icon'
import type { Suggestion, Suggestions } from './suggestion'

/** Keeps each keystroke quick however many are installed. Search covers them all. */
const MAX_SKILLS = 50
/** Scores from 0 to 1. Almost any few letters can be found scattered through a sentence. */
const GOOD_NAME = 0.5
const GOOD_DESCRIPTION = 0.4

interface Options {
  withCommands: boolean
  /** Within a message a slash may start a path, which a loose match would replace when Enter is pressed. */
  strict: boolean
}

export function slashSuggestions(offer: Offer, query: string, { withCommands, strict }: Options): Suggestions {
  const commands = withCommands ? offer.commands.filter(({ unlisted }) => !unlisted) : []
  // A harness or a workflow, like a command, works only at the start of a message.
  const skills = [
    ...(withCommands ? offer.harnesses : []),
    ...offer.skills.filter(({ name }) => !(withCommands && offer.commands.some((command) => command.name === name))),
    ...(withCommands ? offer.workflows : []),
  ]
  const found = search<CommandInfo | SkillInfo>([...skills, ...commands], query, strict)
  const omitted = new Set<CommandInfo>(found.filter(isSkill).slice(MAX_SKILLS))
  const broken = offer.skipped.map(fromSkipped).filter(({ label }) => label.toLowerCase().includes(query.toLowerCase()))
  return {
    label: withCommands ? 'Commands and skills' : 'Skills',
    suggestions: [...found.filter((each) => !omitted.has(each)).map((each) => fromInvocable(each, offer)), ...broken],
    omitted: omitted.size,
  }
}

/** Matches by name come before those by description. */
function search<T extends CommandInfo>(all: T[], query: string, strict: boolean): T[] {
  if (!query) return all
  const by = (key: keyof CommandInfo, threshold: number): T[] =>
    fuzzysort.go(query, all, { key, threshold, limit: 0 }).map(({ obj }) => obj)
  return [...new Set([...by('name', strict ? GOOD_NAME : 0), ...by('description', GOOD_DESCRIPTION)])]
}

const isSkill = (info: CommandInfo | SkillInfo): info is SkillInfo => 'origin' in info

function fromInvocable(info: CommandInfo | SkillInfo, { workflows }: Offer): Suggestion {
  const named = { insert: `/${info.name}`, label: `/${info.name}` }
  if (!isSkill(info)) return { ...named, icon: 'zap', detail: info.description }
  const kind = workflows.includes(info) ? { icon: 'run-all', tag: 'workflow' } : { icon: SKILL_ICON, tag: info.origin }
  return { ...named, ...kind, detail: info.argumentHint ?? '', summary: info.description }
}

function fromSkipped({ path, reason }: Offer['skipped'][number]): Suggestion {
  const label = path.split(/[\\/]/).slice(-2).join('/')
  return { insert: '', opens: path, label, icon: 'warning', detail: '', tag: 'not loaded', summary: reason }
}
