import type { Verdict } from '../permissions'
import type { Effects } from '../tool'
import { ALLOW, deny } from './verdicts'

const CHANGES_STASH = /^git (?:-\S+ (?:[^-\s]\S* )??)*stash\b(?! (?:list|show)\b)/

/** All the worktrees of a repository share one stash, so a task could pop the user's entry or another task's. */
export function judgeInWorktree({ command }: Effects): Verdict {
  const stashes = command?.parts.some(({ text, aliases = [] }) =>
    [text, ...aliases].some((each) => CHANGES_STASH.test(each)),
  )
  return stashes ? deny("Git's stash is shared with the user. To set work aside, commit it.") : ALLOW
}
