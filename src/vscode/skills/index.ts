/** Skills in the command palette, and on keys. */

import type { ChatView } from '../chat-view'
import type { Configuration } from '../configuration'
import { newSkill } from './new-skill'
import { skillRunner } from './run-skill'

/** The palette lists only what the manifest declares, so only these can have an entry of their own. */
type BuiltIn = 'commit' | 'compose-next' | 'init' | 'review' | 'skill-creator'

export type SkillActions = Record<'newSkill' | `skill.${BuiltIn}`, () => Promise<void>> & {
  /** A keybinding passes its `args`. */
  runSkill(args?: unknown): Promise<void>
}

export function skillActions(configuration: Configuration, view: ChatView): SkillActions {
  const runSkill = skillRunner(configuration, view)
  return {
    runSkill,
    newSkill,
    'skill.commit': () => runSkill('commit'),
    'skill.compose-next': () => runSkill('compose-next'),
    'skill.init': () => runSkill('init'),
    'skill.review': () => runSkill('review'),
    'skill.skill-creator': () => runSkill('skill-creator'),
  }
}
